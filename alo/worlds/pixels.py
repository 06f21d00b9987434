"""Regions with no pretrained model: the picture is cut into a grid of cells."""

import numpy as np
from PIL import Image

from alo.data.examples import Regions

FEATURES_VERSION = 2
ROWS, COLUMNS = 2, 3
CELL = 64  # pixels along a cell's side
_OUTLINE = 6  # a cell's outline is kept at this many points a side
_HUES = 12
_STRIPS = 16

GRID = np.arange(ROWS * COLUMNS, dtype=np.uint8).reshape(ROWS, COLUMNS)
BOXES = np.array(
    [
        (column / COLUMNS, row / ROWS, (column + 1) / COLUMNS, (row + 1) / ROWS)
        for row in range(ROWS)
        for column in range(COLUMNS)
    ],
    dtype=np.float32,
)


def extract(trunk_name: str, photo: Image.Image, device: str = "cpu") -> Regions:
    return pixel_regions(photo)


def pixel_regions(photo: Image.Image) -> Regions:
    picture = photo.resize((COLUMNS * CELL, ROWS * CELL), Image.Resampling.BOX)
    corners = [(column * CELL, row * CELL) for row in range(ROWS) for column in range(COLUMNS)]
    cells = [picture.crop((x, y, x + CELL, y + CELL)) for x, y in corners]
    return Regions(np.stack([cell_features(cell) for cell in cells]), BOXES, GRID)


def cell_features(cell: Image.Image) -> np.ndarray:
    """The ink's hues, outline and height, and how black each upright strip is.

    The outline is taken inside the ink's own box, so that it does not change with size.
    An empty cell is all zeros.
    """
    hue, saturation, value = np.asarray(cell.convert("HSV")).transpose(2, 0, 1)
    coloured, black = (saturation > 100) & (value > 100), value < 80
    ink = Image.fromarray((coloured | black).astype(np.float32))
    hues = np.histogram(hue[coloured], _HUES, (0, 256))[0] / max(coloured.sum(), 1)
    outline = _shrunk(ink.crop(ink.getbbox()), _OUTLINE, _OUTLINE)
    height = _shrunk(ink, 1, _STRIPS) > 0
    strips = _shrunk(Image.fromarray(black.astype(np.float32)), _STRIPS, 1)
    # The factors make a change of colour, shape, size or dots about equally large.
    parts = [4 * hues, 2 * outline - coloured.any(), 2.5 * height, 60 * strips]
    return np.concatenate(parts).astype(np.float16)


def _shrunk(mask: Image.Image, width: int, height: int) -> np.ndarray:
    return np.asarray(mask.resize((width, height), Image.Resampling.BOX)).ravel()
