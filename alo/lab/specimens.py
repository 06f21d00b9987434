"""The few fixed examples that are watched during training, and what models make of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image

from alo.data.examples import Answer, ImageExample, TextExample
from alo.metrics.vqa import main_answer
from alo.settings import Settings
from alo.worlds.passages import passages
from alo.worlds.pictures import pictures
from alo.worlds.shapes import draw_scene

SPECIMEN_SIDE = 480  # pixels, at most


@dataclass(frozen=True)
class Specimen:
    role: str  # train, id or ood
    question: str
    answer: str
    subject: str | Image.Image  # the passage or the picture
    start: int = 0  # of the answer in the passage


def text_specimen(role: str, example: TextExample) -> Specimen:
    answer = example.answers[0] if example.answers else Answer("", 0)
    return Specimen(role, example.question, answer.text, example.passage, answer.start)


def image_specimen(role: str, example: ImageExample, picture: Image.Image) -> Specimen:
    return Specimen(role, example.question, main_answer(example.answers), picture)


def world_specimens(settings: Settings, split: str, count: int) -> list[Specimen]:
    """The first of a split. Nobody picks them."""
    if settings.task == "text":
        examples = passages(split, settings.bias, settings.bias_sentence, count)
        return [text_specimen(split, example) for example in examples]
    return [
        image_specimen(split, example, draw_scene(scene, zoom=2))
        for example, scene in pictures(split, settings.bias, count)
    ]


def ask_all(specimens: Sequence[Specimen], models: dict[str, Any]) -> list[dict[str, Any]]:
    """For each specimen, by arm, the top-3 answers and regions."""
    from alo.inference.image import look_at
    from alo.inference.text import read_spans

    asked, results = list(models.values()), []
    found: list[dict[str, Any]]
    for one in specimens:
        if isinstance(one.subject, str):
            spans = read_spans(asked, [(one.subject, one.question)])
            found = [{"answers": own[0][:3]} for own in spans]
        else:
            seen = look_at(asked, one.subject, one.question)
            found = [result | {"grid": grid} for result, grid in seen]
        results.append(dict(zip(models, found, strict=True)))
    return results
