"""One step that lists a lecturer's own examples. The twins are asked on the spot."""

from typing import TYPE_CHECKING

from alo.data.example_inputs import own_examples
from alo.errors import MissingTrunkError, UserError
from alo.report.lesson import PHOTO_MODEL, READER
from alo.report.lesson.step import Listed, Listing, Opening, Reply, Step

if TYPE_CHECKING:
    from alo.data.own_examples import OwnExample

CHOICES = {
    (True, True): "Both",
    (True, False): "Only the baseline",
    (False, True): "Only the ALO twin",
    (False, False): "Neither",
}


def own_steps(with_photos: bool = True) -> list[Step]:
    """No step, or one. An example that cannot be asked says why in its row."""
    if not (examples := own_examples()):
        return []
    rows = [_row(one, with_photos) for one in examples]
    asked = [row.replies for row in rows if row.replies]
    baseline, alo = (sum(replies[side].best["right"] for replies in asked) for side in (0, 1))
    return [
        Step(
            label="Your examples",
            title="And on our own examples?",
            setting="Each goes to a pair of twins that learnt from biased data, without debiasing: "
            "readers from first-sentence answers, and photo models from skewed priors.",
            prompt="Which twin will get most of them right?",
            choices=list(CHOICES.values()),
            outcome=list(CHOICES).index((2 * baseline > len(asked), 2 * alo > len(asked))),
            figure=Listing(rows),
            explanation=f"Of {len(asked)}, the baseline gets {baseline} right and its twin {alo}. "
            "A few examples say nothing about which is better on average.",
            openings=[_opening(one) for one in examples],
        )
    ]


def _twins(example: "OwnExample") -> tuple[str, str]:
    baseline = READER if example.passage else PHOTO_MODEL
    return baseline, f"{baseline}-alo"


def _opening(example: "OwnExample") -> Opening:
    subject = {"passage": example.passage} if example.passage else {"photo": example.photo_key}
    tab = "passages" if example.passage else "photos"
    return Opening(example.title, tab, subject | {"question": example.question}, _twins(example))


def _row(one: "OwnExample", with_photos: bool) -> Listed:
    from alo.report.lesson.cases import ask_passage, ask_photo

    if not (one.passage or with_photos):
        return Listed(one.question, one.answer, fault="It waits for the detector. Reload soon.")
    ask = ask_passage if one.passage else ask_photo
    try:
        case = ask(_twins(one), one.passage or one.photo_key, one.question, one.answer)
    except MissingTrunkError:
        raise
    except UserError as error:
        return Listed(one.question, one.answer, fault=f"{one.place}: {error}")
    baseline, alo = (case["replies"][twin] for twin in _twins(one))
    replies = [Reply("Baseline", baseline), Reply("With ALO", alo, alo=True)]
    return Listed(one.question, one.answer, replies)
