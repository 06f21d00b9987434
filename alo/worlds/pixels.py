"""Regions with no pretrained model: the picture is cut into a grid of cells."""

import numpy as np
from PIL import Image

from alo.data.examples import Regions

ROWS, COLUMNS = 2, 3
CELL = 64  # pixels along a cell's side
_OUTLINE = 6  # a cell's outline is kept at this many points a side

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
    """The mean colour of whatever is not white paper, and its coarse outline."""
    pixels = np.asarray(cell, dtype=np.float32) / 255
    ink = pixels.min(axis=2) < 0.6
    colour = pixels[ink].mean(axis=0) - 0.5 if ink.any() else np.zeros(3)
    mask = Image.fromarray(ink.astype(np.float32))
    outline = np.asarray(mask.resize((_OUTLINE, _OUTLINE), Image.Resampling.BOX))
    return np.concatenate([6 * colour, outline.ravel()]).astype(np.float16)
