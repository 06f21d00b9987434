"""A photo with something painted on each of its regions."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageOps

from alo.figures.overlay import VEIL_COLOUR

_SIDE = 560
_THICKEST = 0.8


def shaded(photo: Image.Image, grid: np.ndarray, values: Sequence[float]) -> Image.Image:
    """The larger a region's value, the clearer it is. One well below zero is striped."""
    picture, regions = _canvas(photo, grid)
    strengths = (np.array(values) / (np.abs(values)[np.unique(grid)].max() or 1))[regions]
    picture = _blend(picture, VEIL_COLOUR, _THICKEST * (1 - strengths.clip(0)))
    stripes = np.indices(regions.shape).sum(0) % 16 < 4
    picture = _blend(picture, "white", 0.9 * stripes * (strengths < -0.1) * -strengths)
    return _blend(picture, "white", 0.55 * _borders(regions))


def covered(photo: Image.Image, grid: np.ndarray, removed: Sequence[int]) -> Image.Image:
    picture, regions = _canvas(photo, grid)
    gone = np.isin(regions, removed)
    picture = _blend(picture, "#808080", 1.0 * gone)
    return _blend(picture, "white", 0.9 * _borders(np.where(gone, regions, -1)))


def small(photo: Image.Image) -> Image.Image:
    """At most 2:1 either way. Regions stretch with the photo, so a panorama stays readable."""
    width, height = (max(_SIDE // 2, _SIDE * side // max(photo.size)) for side in photo.size)
    return photo.resize((width, height), reducing_gap=3)


def thumbnail(photo: Image.Image) -> Image.Image:
    return ImageOps.fit(photo, (200, 200))


def _canvas(photo: Image.Image, grid: np.ndarray) -> tuple[Image.Image, np.ndarray]:
    picture = small(photo)
    regions = Image.fromarray(grid).resize(picture.size, Image.Resampling.NEAREST)
    return picture, np.asarray(regions).astype(int)


def _borders(regions: np.ndarray) -> np.ndarray:
    padded = np.pad(regions, 1, mode="edge")
    return (padded[2:, 1:-1] != padded[:-2, 1:-1]) | (padded[1:-1, 2:] != padded[1:-1, :-2])


def _blend(picture: Image.Image, colour: str, opacity: np.ndarray) -> Image.Image:
    mask = Image.fromarray((255 * opacity).astype(np.uint8))
    return Image.composite(Image.new("RGB", picture.size, colour), picture, mask)
