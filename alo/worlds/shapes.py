"""Coloured shapes with black dots, on white paper, at most one to a cell."""

import functools
from typing import NamedTuple

from PIL import Image, ImageDraw

from alo.worlds.pixels import CELL, COLUMNS, ROWS

SHAPES = ("circle", "square", "triangle", "cross")
COLOURS = {"red": "#e8412f", "yellow": "#f2c80f", "green": "#2fa85c", "blue": "#3b82e6"}
# For each number of dots, their places, in gaps from the middle.
_DOT_PLACES: dict[int, list[tuple[float, float]]] = {
    1: [(0, 0)],
    2: [(-0.5, 0), (0.5, 0)],
    3: [(-1, 0), (0, 0), (1, 0)],
    4: [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)],
}
DOTS = tuple(_DOT_PLACES)
RADII = {"big": (29, 30), "small": (20, 21)}
_DOT_RADIUS, _DOT_GAP = 3, 8
_SMOOTHING = 4  # Pillow does not smooth edges, so shapes are drawn larger and shrunk


class Thing(NamedTuple):
    shape: str
    colour: str
    dots: int
    radius: int


Scene = tuple[Thing | None, ...]  # the cells, row by row


def draw_scene(scene: Scene, zoom: int = 1) -> Image.Image:
    side = CELL * zoom
    picture = Image.new("RGB", (COLUMNS * side, ROWS * side))
    for index, thing in enumerate(scene):
        picture.paste(draw_cell(thing, zoom), (index % COLUMNS * side, index // COLUMNS * side))
    return picture


@functools.cache
def draw_cell(thing: Thing | None, zoom: int = 1) -> Image.Image:
    if thing is None:
        return Image.new("RGB", (CELL * zoom, CELL * zoom), "white")
    scale = zoom * _SMOOTHING
    cell = Image.new("RGB", (CELL * scale, CELL * scale), "white")
    pen, fill = ImageDraw.Draw(cell), COLOURS[thing.colour]
    middle, radius = CELL * scale / 2, thing.radius * scale
    low, high, arm = middle - radius, middle + radius, radius / 3
    if thing.shape == "circle":
        pen.circle((middle, middle), radius * 0.9, fill)
    elif thing.shape == "square":
        pen.rectangle((low, low, high, high), fill)
    elif thing.shape == "triangle":
        pen.polygon([(middle, low), (high, high), (low, high)], fill)
    else:
        pen.rectangle((low, middle - arm, high, middle + arm), fill)
        pen.rectangle((middle - arm, low, middle + arm, high), fill)
    level = middle + radius / 3 * (thing.shape == "triangle")
    gap = _DOT_GAP * scale
    for across, down in _DOT_PLACES[thing.dots]:
        pen.circle((middle + across * gap, level + down * gap), _DOT_RADIUS * scale, "black")
    return cell.reduce(_SMOOTHING)
