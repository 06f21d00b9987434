"""A photo with the regions that a model weighed most."""

import base64
import io
import zlib
from collections.abc import Sequence
from html import escape

from PIL import Image, ImageOps

from alo.figures.labels import percent
from alo.figures.overlay import VEIL, VEIL_COLOUR, Point, Shape

_ROWS, _COLUMNS = ("top", "middle", "bottom"), ("left", "centre", "right")
_TAG_WIDTH, _TAG_HEIGHT = 0.25, 0.12  # about, as shares of a small photo


def photo_address(photo: Image.Image, side: int = 900) -> str:
    """The photo inside the page itself, so that the server has no file to keep or hand out."""
    if max(photo.size) > side:
        scale = side / max(photo.size)
        photo = ImageOps.fit(
            photo, (max(1, int(photo.width * scale)), max(1, int(photo.height * scale)))
        )
    saved = io.BytesIO()
    photo.save(saved, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(saved.getvalue()).decode()}"


def draw_photo(address: str, size: tuple[int, int], shapes: Sequence[Shape]) -> str:
    """`address` is from `photo_address`, and `shapes` from `alo.figures.overlay`."""
    places = [f"{one.rank}, {_place(one)}, {percent(one.weight)}" for one in shapes]
    alternative = "The photo" + f". Heaviest regions: {'; '.join(places)}" * bool(shapes)
    spread = tag_places([one.anchor for one in shapes])
    tags = "".join(
        f'<span class="region-tag" aria-hidden="true" style="--x:{x:.1%};'
        f'--y:{y:.1%}"><span class="rank">{one.rank}</span>'
        f"{escape(percent(one.weight))}</span>"
        for one, (x, y) in reversed(list(zip(shapes, spread, strict=True)))
    )
    return (
        f'<div class="photo" style="--aspect:{size[0] / size[1]:.4f}">'
        f'<img src="{address}" alt="{escape(alternative)}">{_veil(shapes)}{tags}</div>'
    )


def tag_places(anchors: Sequence[Point]) -> list[Point]:
    """A tag that an earlier one would cover moves up or down to the nearest free line."""
    placed: list[Point] = []
    for x, y in anchors:
        taken = [other_y for other_x, other_y in placed if abs(other_x - x) < _TAG_WIDTH]
        lines = [y, *(other + side * _TAG_HEIGHT for other in taken for side in (1, -1))]
        free = [
            (abs(line - y), line)
            for line in lines
            if 0 < line < 1 and all(abs(line - other) > 0.99 * _TAG_HEIGHT for other in taken)
        ]
        placed.append((x, min(free, default=(0, y))[1]))
    return placed


def _veil(shapes: Sequence[Shape]) -> str:
    """A mask lets overlapping boxes show the heavier one, where layers of veil would add up."""
    if not shapes:
        return ""
    paths = [(one, _path(one)) for one in reversed(shapes)]
    greys = "".join(f'<path d="{path}" fill="{_grey(one.veil)}"/>' for one, path in paths)
    name = f"veil{zlib.crc32(greys.encode())}"
    borders = "".join(f'<path data-rank="{one.rank}" d="{path}"/>' for one, path in paths)
    return (
        '<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">'
        f'<mask id="{name}"><rect width="100" height="100" fill="{_grey(VEIL)}"/>{greys}</mask>'
        f'<rect width="100" height="100" fill="{VEIL_COLOUR}" mask="url(#{name})"/>'
        f'<g class="halos">{borders}</g><g class="borders">{borders}</g></svg>'
    )


def _path(shape: Shape) -> str:
    return "".join(
        "M" + "L".join(f"{100 * x:.4g} {100 * y:.4g}" for x, y in loop) + "Z"
        for loop in shape.loops
    )


def _grey(opacity: float) -> str:
    return "#" + f"{round(255 * opacity):02x}" * 3


def _place(shape: Shape) -> str:
    x, y = (min(2, int(3 * share)) for share in shape.anchor)
    return f"{_ROWS[y]} {_COLUMNS[x]}"
