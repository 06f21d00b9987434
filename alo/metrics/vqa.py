"""VQA accuracy (Antol et al.), from 0 to 1."""

from collections.abc import Sequence

from alo.data.answers import comparable, normalise_answer, trimmed
from alo.data.examples import ImageExample

LABELLERS = 10


def accuracy(prediction: str, answers: Sequence[str]) -> float:
    """The official score for ten answers. With fewer, 1 if any matches once both are normalised."""
    if len(answers) < LABELLERS:
        return float(comparable(prediction) in map(comparable, answers))
    # The official scorer normalises only when the labellers disagree.
    clean = normalise_answer if len(set(map(trimmed, answers))) > 1 else trimmed
    matches = list(map(clean, answers)).count(clean(prediction))
    others = len(answers) - matches
    # The mean of min(matches / 3, 1) with each labeller left out in turn.
    return (matches * min(matches - 1, 3) + others * min(matches, 3)) / (3 * len(answers))


def marks(example: ImageExample, prediction: str | None) -> dict[str, float]:
    return {"score": 0.0 if prediction is None else 100 * accuracy(prediction, example.answers)}


def slices(example: ImageExample) -> list[str]:
    return [name for name in (example.answer_type, example.rarity) if name]


def groups(example: ImageExample) -> dict[str, str]:
    return {key: getattr(example, key) for key in ("question_type", "answer_type", "rarity")}
