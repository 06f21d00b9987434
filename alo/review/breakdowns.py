"""Mean scores, over all questions and by group."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from alo.evidence.statistics import Estimate, estimate
from alo.evidence.wording import METRICS, rank, signed
from alo.figures.labels import TRAINING_DATA
from alo.review.results import Review, Row

FEW = 10  # a mean of fewer questions is marked as such
TITLES = {
    "sentence": "F1 by the sentence that holds the answer",
    "answer_type": "Accuracy by answer type",
    "rarity": "Accuracy on frequent (head) and rare (tail) answers",
    "question_type": "Accuracy by question type",
}
_FEWEST_SUBJECTS = 10  # for an interval


@dataclass(frozen=True)
class Part:
    label: str
    count: int
    scores: tuple[float, ...]  # one for each entrant


def overall(review: Review) -> Part:
    return _part("all", review.rows)


def breakdowns(review: Review) -> dict[str, list[Part]]:
    """For each key of `TITLES` that the questions have, its parts in the order to show them."""
    members: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in review.rows:
        for key, label in row.groups.items():
            if label:
                members[key][label].append(row)
    found = {
        key: [_part(*group) for group in sorted(members[key].items())]
        for key in TITLES
        if key in members
    }
    found.get("question_type", []).sort(key=lambda part: -part.count)
    return found


def by_training_split(review: Review) -> list[int]:
    """The entrants' places, in the order of the heat map's rows. None comes twice."""
    places = {one.name: place for place, one in reversed(list(enumerate(review.entrants)))}

    def order(place: int) -> tuple:
        manifest = review.entrants[place].manifest
        split = rank(TRAINING_DATA, manifest.get("train_split") or "~")
        return split, manifest.get("method") or "", manifest["alo"], place

    return sorted(places.values(), key=order)


def difference(review: Review) -> Estimate:
    """Right minus left. Questions that share a passage or photo count as one draw.

    Each subject's summed residual is scaled so that the plain t interval of these values is the
    cluster-robust interval of the mean over questions.
    """
    gaps = defaultdict(list)
    for row in review.rows:
        gaps[row.subject].append(row.scores[1] - row.scores[0])
    mean = fmean(gap for group in gaps.values() for gap in group)
    if len(gaps) < _FEWEST_SUBJECTS:
        return estimate({0: mean})
    scale = len(gaps) / len(review.rows)
    values = [mean + scale * (sum(group) - mean * len(group)) for group in gaps.values()]
    return estimate(dict(enumerate(values)))


def verdict(review: Review) -> str:
    left, right = review.sides
    if all(row.scores[0] == row.scores[1] for row in review.rows):
        return f"{left} and {right} have the same score on every question."
    gap = difference(review)
    words = f"{right} minus {left}: {signed(gap.mean, 1)} {METRICS[review.task]}"
    if gap.interval is None:
        subjects = "passages" if review.task == "text" else "photos"
        return f"{words}. An interval needs {_FEWEST_SUBJECTS} {subjects} or more."
    low, high = (signed(end, 1) for end in gap.interval)
    meaning = (
        "That holds for these two runs; another training seed may reverse it."
        if gap.sign
        else "These questions cannot tell the two apart."
    )
    return f"{words} (95% interval {low} to {high}). {meaning}"


def _part(label: str, rows: Sequence[Row]) -> Part:
    columns = zip(*(row.scores for row in rows), strict=True)
    return Part(label, len(rows), tuple(map(fmean, columns)))
