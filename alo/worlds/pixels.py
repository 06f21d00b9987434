"""Regions with no pretrained model: the picture is cut into a grid of cells."""

import numpy as np
from PIL import Image

from alo.data.examples import Regions

ROWS, COLUMNS = 2, 3
CELL = 64  # pixels along a cell's side
_OUTLINE = 6  # a cell's outline is kept at this many points a side
_COLOURS = 3  # and its tints at this many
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


def pixel_regions(photo: Image.Image) -> Regions:
    picture = photo.resize((COLUMNS * CELL, ROWS * CELL), Image.Resampling.BOX)
    corners = [(column * CELL, row * CELL) for row in range(ROWS) for column in range(COLUMNS)]
    cells = [picture.crop((x, y, x + CELL, y + CELL)) for x, y in corners]
    return Regions(np.stack([cell_features(cell) for cell in cells]), BOXES, GRID)


def cell_features(cell: Image.Image) -> np.ndarray:
    """The coarse tints and outline of the ink, and how black each upright strip is."""
    pixels = np.asarray(cell, dtype=np.float32) / 255
    ink, black = pixels.min(axis=2) < 0.6, pixels.max(axis=2) < 0.3
    colours = np.asarray(cell.resize((_COLOURS, _COLOURS), Image.Resampling.BOX)) / 255
    tints = (colours - colours.mean(axis=2, keepdims=True)).ravel()
    outline, strips = _shrunk(ink, _OUTLINE, _OUTLINE), _shrunk(black, _STRIPS, 1)
    return np.concatenate([tints, outline, 10 * strips]).astype(np.float16)


def _shrunk(mask: np.ndarray, width: int, height: int) -> np.ndarray:
    picture = Image.fromarray(mask.astype(np.float32))
    return np.asarray(picture.resize((width, height), Image.Resampling.BOX)).ravel()
