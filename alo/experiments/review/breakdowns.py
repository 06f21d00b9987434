"""Mean scores, over all questions and by group."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from alo.experiments.evidence.statistics import Estimate, estimate
from alo.experiments.review.results import Review, Row
from alo.naming import TRAINING_DATA, rank

GROUPS = ("sentence", "answer_type", "rarity", "question_type")
FEW = 10  # a mean of fewer questions is marked as such
FEWEST_SUBJECTS = 10  # for an interval


@dataclass(frozen=True)
class Part:
    label: str
    count: int
    scores: tuple[float, ...]  # one for each model


def overall(review: Review) -> Part:
    return _part("all", review.rows)


def breakdowns(review: Review) -> dict[str, list[Part]]:
    """For each of `GROUPS` that the questions have, its parts in the order to show them."""
    members: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in review.rows:
        for key, label in row.groups.items():
            if label:
                members[key][label].append(row)
    found = {
        key: [_part(*group) for group in sorted(members[key].items())]
        for key in GROUPS
        if key in members
    }
    found.get("question_type", []).sort(key=lambda part: -part.count)
    return found


def by_training_split(review: Review) -> list[int]:
    """The models' places, in the order of the heat map's rows. None comes twice."""
    places = {one.name: place for place, one in reversed(list(enumerate(review.models)))}

    def order(place: int) -> tuple:
        manifest = review.models[place].manifest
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
    if len(gaps) < FEWEST_SUBJECTS:
        return estimate({0: mean})
    scale = len(gaps) / len(review.rows)
    values = [mean + scale * (sum(group) - mean * len(group)) for group in gaps.values()]
    return estimate(dict(enumerate(values)))


def _part(label: str, rows: Sequence[Row]) -> Part:
    columns = zip(*(row.scores for row in rows), strict=True)
    return Part(label, len(rows), tuple(map(fmean, columns)))
