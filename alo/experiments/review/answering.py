"""Put a data set's questions to several models, a little at a time."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from alo.data.examples import ImageExample, TextExample
from alo.errors import UserError
from alo.experiments.review.data import ReviewData
from alo.experiments.review.results import Row
from alo.external.naming import check_scorable
from alo.features.regions import photo_regions
from alo.inference.image import question_words, single_batch
from alo.inference.text import read_spans
from alo.metrics import example_score
from alo.tasks import TASKS

_STEP_CHARACTERS = 6_000  # about a second's reading on a CPU
_STEP_QUESTIONS = 16


def answer_in_steps(models: Sequence[Any], data: ReviewData, limit: int = 0) -> Iterator[list[Row]]:
    """Yield the rows of a few more questions each time, up to `limit`; 0 means all.

    The order is random and always the same, so wherever it ends, the rows are a fair sample.
    """
    dataset = data.dataset
    for model in models:
        check_scorable(model.manifest)
        if model.manifest["task"] != dataset.task:
            kind = TASKS[dataset.task].subjects
            raise UserError(f"{model.manifest['name']} does not answer questions about {kind}.")
    order = _shuffled(dataset.examples)[: limit or None]
    if dataset.task == "text":
        return _read_passages(models, dataset.examples, order)
    return _look_at_photos(models, data, order)


def _shuffled(examples: Sequence[Any]) -> list[int]:
    """Questions about one photo stay together, as finding its regions is most of the work."""
    groups: dict[Any, list[int]] = {}
    for number, example in enumerate(examples):
        groups.setdefault(getattr(example, "image_id", number), []).append(number)
    drawn = random.Random(0).sample(list(groups.values()), len(groups))
    return [number for group in drawn for number in group]


def _read_passages(
    models: Sequence[Any], examples: Sequence[TextExample], order: list[int]
) -> Iterator[list[Row]]:
    for step in _steps(examples, order):
        pairs = [(examples[number].passage, examples[number].question) for number in step]
        found = zip(*read_spans(models, pairs, keep=1), strict=True)
        yield [
            _row(number, examples[number], [spans[0]["text"] if spans else "" for spans in each])
            for number, each in zip(step, found, strict=True)
        ]


def _steps(examples: Sequence[TextExample], order: list[int]) -> Iterator[list[int]]:
    step, characters = [], 0
    for number in order:
        step.append(number)
        characters += len(examples[number].passage)
        if characters >= _STEP_CHARACTERS or len(step) == _STEP_QUESTIONS or number == order[-1]:
            yield step
            step, characters = [], 0


def _look_at_photos(
    models: Sequence[Any], data: ReviewData, order: list[int]
) -> Iterator[list[Row]]:
    """Nothing is cached on disk, so a visitor's photos leave no trace."""
    assert data.picture
    image_id, regions = None, {}
    for number in order:
        example = data.dataset.examples[number]
        if example.image_id != image_id:
            image_id, photo = example.image_id, data.picture(example.image_id)
            devices = {model.settings.trunk: model.device for model in models}
            regions = {trunk: photo_regions(trunk, photo, on) for trunk, on in devices.items()}
        yield [_row(number, example, _best_answers(models, regions, example.question))]


@torch.inference_mode()
def _best_answers(models: Sequence[Any], regions: dict[str, Any], question: str) -> list[str]:
    by_trunk = {model.trunk_key: model for model in models}
    words = {trunk_key: question_words(model, question) for trunk_key, model in by_trunk.items()}
    answers = []
    for model in models:
        batch = single_batch(
            model, words[model.trunk_key], regions[model.settings.trunk].features, question
        )
        answers.append(model.spec.answers[int(model.network.look(batch)[0].prediction.argmax())])
    return answers


def _row(number: int, example: TextExample | ImageExample, answers: list[str]) -> Row:
    scores = tuple(example_score(example, answer) for answer in answers)
    return Row(number, example, tuple(answers), scores)
