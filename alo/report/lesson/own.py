"""A step for each of a lecturer's own examples. The twins are asked on the spot."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from alo.data.example_inputs import own_examples
from alo.errors import MissingTrunkError, UserError
from alo.report.lesson import PHOTO_MODEL, READER
from alo.report.lesson.step import Asked, Reply, Step, open_case, quoted

CHOICES = {
    (True, True): "Both",
    (True, False): "Only the baseline",
    (False, True): "Only the ALO twin",
    (False, False): "Neither",
}
_SETTINGS = {
    READER: "These two readers were trained on first-sentence answers, without debiasing.",
    PHOTO_MODEL: "These two photo models were trained on skewed priors, without debiasing.",
}


def own_steps(with_photos: bool = True) -> list[Step]:
    """Without photos, it stops before the first, so that no step changes its number later."""
    if not (examples := list(takewhile(lambda one: with_photos or one.passage, own_examples()))):
        return []
    from alo.report.lesson.cases import ask_passage, ask_photo

    steps = []
    for one in examples:
        baseline = READER if one.passage else PHOTO_MODEL
        ask = ask_passage if one.passage else ask_photo
        try:
            case = ask(_twins(baseline), one.passage or one.photo_key, one.question, one.answer)
        except MissingTrunkError:
            raise
        except UserError as error:
            raise UserError(f"{one.place}: {error}") from None
        steps.append(_step(one.title, baseline, case))
    return steps


def _twins(baseline: str) -> tuple[str, str]:
    return baseline, f"{baseline}-alo"


def _step(title: str, name: str, case: Mapping[str, Any]) -> Step:
    baseline, alo = (case["replies"][twin] for twin in _twins(name))
    return Step(
        label=title,
        title=title,
        setting=_SETTINGS[name],
        prompt="Which twin will be right?",
        choices=list(CHOICES.values()),
        outcome=list(CHOICES).index((baseline["right"], alo["right"])),
        figure=Asked(case, [Reply("Baseline", baseline), Reply("With ALO", alo, alo=True)]),
        explanation=f"The baseline says {quoted(baseline)} and its twin says {quoted(alo)}. "
        "One example says nothing about which is better on average.",
        openings=[open_case(case, *_twins(name))],
    )
