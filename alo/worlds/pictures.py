"""Questions about coloured shapes. The dial sets how far the wording gives the answer away."""

import functools
from random import Random
from typing import NamedTuple

import numpy as np

from alo.data.examples import ImageExample
from alo.worlds.pixels import GRID, cell_features
from alo.worlds.shapes import COLOURS, DOTS, RADII, SHAPES, Scene, Thing, draw_cell
from alo.worlds.world import SIZES, World, biased_choice


class Wording(NamedTuple):
    question: str
    shape: str
    answer_type: str
    answers: tuple[str, ...]
    favoured: str


def _wordings(index: int, shape: str) -> list[Wording]:
    kinds = (
        (f"What colour is the {shape}?", "other", tuple(COLOURS)),
        (f"How many dots are on the {shape}?", "number", tuple(map(str, DOTS))),
        (f"Is there a {shape}?", "yes/no", ("yes", "no")),
    )
    return [
        Wording(question, shape, answer_type, answers, answers[index % len(answers)])
        for question, answer_type, answers in kinds
    ]


WORDINGS = {w.question: w for index, shape in enumerate(SHAPES) for w in _wordings(index, shape)}
_COLOUR_NAMES = tuple(COLOURS)
_THINGS = 3


@functools.lru_cache(maxsize=8)
def picture_world(bias: float) -> World:
    wordings = list(WORDINGS.values())
    scenes: dict[str, Scene] = {}
    splits = []
    for split, size in SIZES.items():
        random = Random(f"pictures {split}")
        examples = []
        for number in range(size):
            wording = wordings[number % len(wordings)]
            answer = biased_choice(random, wording.answers, wording.favoured, bias, split)
            id = f"{split}-{number}"
            scenes[id] = _scene(wording, answer, random)
            kind = wording.question.lower().rstrip("?")
            examples.append(
                ImageExample(id, id, wording.question, (answer,), kind, wording.answer_type)
            )
        splits.append(examples)
    features = {id: np.array([_features(cell) for cell in scene]) for id, scene in scenes.items()}
    return World(splits[0], splits[1], splits[2], features, scenes)


def right_regions(scene: Scene, question: str) -> list[int]:
    """The cells that hold the shape asked about."""
    shape = WORDINGS[question].shape
    return [index for index, thing in enumerate(scene) if thing and thing.shape == shape]


def _scene(wording: Wording, answer: str, random: Random) -> Scene:
    """Three different shapes. Whatever the question does not fix is drawn fairly."""

    def thing(shape: str) -> Thing:
        colour, dots = random.choice(_COLOUR_NAMES), random.choice(DOTS)
        return Thing(shape, colour, dots, random.choice(RADII))

    others = [shape for shape in SHAPES if shape != wording.shape]
    cells: list[Thing | None] = [thing(shape) for shape in random.sample(others, _THINGS)]
    asked = thing(wording.shape)
    if wording.answer_type == "other":
        cells[0] = asked._replace(colour=answer)
    elif wording.answer_type == "number":
        cells[0] = asked._replace(dots=int(answer))
    elif answer == "yes":
        cells[0] = asked
    cells += [None] * (GRID.size - len(cells))
    random.shuffle(cells)
    return tuple(cells)


@functools.cache
def _features(thing: Thing | None) -> np.ndarray:
    return cell_features(draw_cell(thing))
