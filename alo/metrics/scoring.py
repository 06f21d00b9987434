"""Scores of whole sets, from 0 to 100, with the slices that show a shortcut."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from alo.data.examples import ImageExample, TextExample
from alo.data.sentences import answer_sentence
from alo.errors import UserError
from alo.metrics import squad, vqa

RIGHT_FROM = 50  # the `example_score` from which an answer counts as right
SENTENCE_SLICES = ("sentence_1", "sentence_2", "sentence_3", "sentence_4", "sentence_5+")
_SLICES = (
    *("first_sentence", "later_sentences", *SENTENCE_SLICES, "no_answer"),
    *("yes/no", "number", "other", "head", "tail"),
)


def score(
    examples: Sequence[TextExample | ImageExample], predictions: Mapping[str, str]
) -> dict[str, Any]:
    """`{count, score, slices: {name: {count, score}}}`, with `exact_match` too for text.

    Empty slices are left out. A question without a prediction scores 0, as it does officially.
    """
    if not examples:
        raise UserError("There are no questions to score. Choose other data or another split.")
    marks = []
    by_slice = defaultdict(list)
    for example in examples:
        marks.append(_marks(example, predictions.get(example.id)))
        for name in slices_of(example):
            by_slice[name].append(marks[-1])
    names = [name for name in dict.fromkeys([*_SLICES, *by_slice]) if name in by_slice]
    return _summary(marks) | {"slices": {name: _summary(by_slice[name]) for name in names}}


def example_score(example: TextExample | ImageExample, prediction: str) -> float:
    """F1 or VQA accuracy of one answer, from 0 to 100."""
    if isinstance(example, TextExample):
        return 100 * squad.f1(prediction, [answer.text for answer in example.answers])
    return 100 * vqa.accuracy(prediction, example.answers)


def slices_of(example: TextExample | ImageExample) -> list[str]:
    if isinstance(example, ImageExample):
        return [name for name in (example.answer_type, example.rarity) if name]
    if not (sentence := answer_sentence(example)):
        return ["no_answer"]
    side = "first_sentence" if sentence == 1 else "later_sentences"
    return [side, SENTENCE_SLICES[min(sentence, len(SENTENCE_SLICES)) - 1]]


def harmonic_mean(scores: Iterable[float]) -> float:
    """N / Σ(1/x), which is 0 if any score is."""
    return float(statistics.harmonic_mean(list(scores)))


def _marks(example: TextExample | ImageExample, prediction: str | None) -> dict[str, float]:
    marks = {"score": 0.0 if prediction is None else example_score(example, prediction)}
    if isinstance(example, TextExample):
        gold = [answer.text for answer in example.answers]
        marks["exact_match"] = (
            0 if prediction is None else 100 * squad.exact_match(prediction, gold)
        )
    return marks


def _summary(marks: list[dict[str, float]]) -> dict[str, Any]:
    means = {name: statistics.fmean(one[name] for one in marks) for name in marks[0]}
    return {"count": len(marks), **means}
