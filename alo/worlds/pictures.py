"""Questions about coloured shapes. The dial sets how far the wording gives the answer away."""

import functools
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from alo.data.examples import ImageExample
from alo.settings import Settings
from alo.worlds.pixels import GRID, cell_features
from alo.worlds.shapes import COLOURS, DOTS, RADII, SHAPES, Scene, Thing, draw_cell, draw_scene
from alo.worlds.world import SIZES, World, biased_choice

THINGS = 3


class Wording(NamedTuple):
    question: str
    shape: str
    answer_type: str
    answers: tuple[str, ...]
    favoured: tuple[str, ...]


def _wordings(index: int, shape: str) -> list[Wording]:
    """Each favours half of its answers: as in real data, the wording is not quite enough."""
    kinds = (
        (f"What colour is the {shape}?", "other", tuple(COLOURS)),
        (f"How many dots are on the {shape}?", "number", tuple(map(str, DOTS))),
        (f"Is the {shape} big?", "yes/no", ("yes", "no")),
    )
    return [
        Wording(question, shape, answer_type, answers, (answers * 3)[index:][: len(answers) // 2])
        for question, answer_type, answers in kinds
    ]


WORDINGS = {w.question: w for index, shape in enumerate(SHAPES) for w in _wordings(index, shape)}
_COLOUR_NAMES = tuple(COLOURS)
_ANY_RADIUS = (*RADII["big"], *RADII["small"])


@functools.lru_cache(maxsize=4)
def picture_world(bias: float) -> World:
    splits = [pictures(split, bias) for split in SIZES]
    scenes = {example.image_id: scene for split in splits for example, scene in split}
    features = {id: np.array([_features(thing) for thing in scene]) for id, scene in scenes.items()}
    train, test_id, test_ood = ([example for example, _ in split] for split in splits)
    exceptions = (one.id for one in train if one.answers[0] not in WORDINGS[one.question].favoured)
    return World(train, test_id, test_ood, features, scenes, frozenset(exceptions))


def worded_answers(split: str, bias: float) -> list[tuple[Wording, str]]:
    """For each example of the split, its wording and its answer."""
    random = Random(f"answers {split}")
    return [
        (wording, biased_choice(random, wording.answers, wording.favoured, bias, split))
        for wording in islice(cycle(WORDINGS.values()), SIZES[split])
    ]


def pictures(split: str, bias: float, count: int | None = None) -> list[tuple[ImageExample, Scene]]:
    """The split's examples with their scenes, or the first `count` of them."""
    random = Random(f"pictures {split}")
    made = []
    for number, (wording, answer) in enumerate(worded_answers(split, bias)[:count]):
        id, kind = f"{split}-{number}", wording.question.lower().rstrip("?")
        example = ImageExample(id, id, wording.question, (answer,), kind, wording.answer_type)
        made.append((example, _scene(wording, answer, random)))
    return made


def right_region(scene: Scene, question: str) -> int:
    """The cell that holds the shape asked about."""
    return [thing and thing.shape for thing in scene].index(WORDINGS[question].shape)


def _scene(wording: Wording, answer: str, random: Random) -> Scene:
    """No shape is there twice. All that the answer does not fix is fair."""
    others = random.sample([shape for shape in SHAPES if shape != wording.shape], THINGS - 1)
    things = [
        Thing(shape, random.choice(_COLOUR_NAMES), random.choice(DOTS), random.choice(_ANY_RADIUS))
        for shape in (wording.shape, *others)
    ]
    if wording.answer_type == "other":
        things[0] = things[0]._replace(colour=answer)
    elif wording.answer_type == "number":
        things[0] = things[0]._replace(dots=int(answer))
    else:
        radius = random.choice(RADII["big" if answer == "yes" else "small"])
        things[0] = things[0]._replace(radius=radius)
    return tuple(random.sample([*things, *[None] * (GRID.size - THINGS)], GRID.size))


@functools.cache
def _features(thing: Thing | None) -> np.ndarray:
    return cell_features(draw_cell(thing))


def world_of(settings: Settings) -> World:
    return picture_world(settings.bias)


def first_examples(settings: Settings, split: str, count: int) -> list[tuple[ImageExample, Image]]:
    return [(one, draw_scene(scene, 2)) for one, scene in pictures(split, settings.bias, count)]


def distribution(settings: Settings, split: str) -> tuple[str, tuple[str, ...], list[str]]:
    shown = next(iter(WORDINGS.values()))
    found = [answer for asked, answer in worded_answers(split, settings.bias) if asked == shown]
    return f"Answers to “{shown.question}”", shown.answers, found
