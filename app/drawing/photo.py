"""A photo with the regions that a model weighed most."""

import base64
import io
import zlib
from collections.abc import Sequence
from html import escape

from PIL import Image, ImageOps

from alo.report.labels import percent
from alo.report.overlay import VEIL, VEIL_COLOUR, Outline, apart

_ROWS, _COLUMNS = ("top", "middle", "bottom"), ("left", "centre", "right")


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


def draw_photo(address: str, size: tuple[int, int], shapes: Sequence[Outline]) -> str:
    """`address` is from `photo_address`, and `shapes` from `alo.report.overlay`.

    Any shape after the third is drawn too, but hidden until the visitor asks for all.
    """
    top, rest = shapes[:3], shapes[3:]
    places = [f"{one.rank}, {one.name or _place(one)}, {percent(one.weight)}" for one in top]
    alternative = "The photo" + f". Heaviest regions: {'; '.join(places)}" * bool(top)
    spread = apart([one.anchor for one in top], size)
    pins = "".join(
        f'<span class="rank" style="--x:{x:.1%};--y:{y:.1%}">{one.rank}</span>'
        for one, (x, y) in zip(top, spread, strict=True)
    )
    tags = "".join(
        f'<span class="region-tag"><span class="rank">{one.rank}</span>'
        f"{escape(f'{one.name} {percent(one.weight)}'.strip())}</span>"
        for one in top
    )
    return (
        f'<div class="photo" style="--aspect:{size[0] / size[1]:.4f}">'
        f'<img src="{address}" alt="{escape(alternative)}">{_veil(top, rest)}'
        f'<div aria-hidden="true">{pins}</div></div>'
        f'<p class="region-tags" aria-hidden="true">{tags}</p>'
    )


def draw_all_regions(shapes: Sequence[Outline], measure: str) -> str:
    """How much the three drawn regions hold. Opening it lists the others, and outlines them."""
    if len(shapes) <= 3:
        return ""
    held = percent(sum(one.weight for one in shapes[:3]))
    rest = ", ".join(f"{one.name or _place(one)}\xa0{percent(one.weight)}" for one in shapes[3:])
    return (
        f'<details class="all-regions"><summary>These three hold <b>{escape(held)}</b> of the '
        f"{measure}. <u>Show all {len(shapes)}</u></summary><p>{escape(rest)}</p></details>"
    )


def _veil(shapes: Sequence[Outline], rest: Sequence[Outline]) -> str:
    """A mask lets overlapping boxes show the heavier one, where layers of veil would add up."""
    if not shapes:
        return ""
    paths = [(one, _path(one)) for one in reversed(shapes)]
    greys = "".join(f'<path d="{path}" fill="{_grey(one.veil)}"/>' for one, path in paths)
    name = f"veil{zlib.crc32(greys.encode())}"
    borders = "".join(f'<path data-rank="{one.rank}" d="{path}"/>' for one, path in paths)
    others = "".join(f'<path d="{_path(one)}"/>' for one in rest)
    return (
        '<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">'
        f'<mask id="{name}"><rect width="100" height="100" fill="{_grey(VEIL)}"/>{greys}</mask>'
        f'<rect width="100" height="100" fill="{VEIL_COLOUR}" mask="url(#{name})"/>'
        f'<g class="others">{others}</g><g class="halos">{borders}</g>'
        f'<g class="borders">{borders}</g></svg>'
    )


def _path(shape: Outline) -> str:
    return "".join(
        "M" + "L".join(f"{100 * x:.4g} {100 * y:.4g}" for x, y in loop) + "Z"
        for loop in shape.loops
    )


def _grey(opacity: float) -> str:
    return "#" + f"{round(255 * opacity):02x}" * 3


def _place(shape: Outline) -> str:
    x, y = (min(2, int(3 * share)) for share in shape.anchor)
    return f"{_ROWS[y]} {_COLUMNS[x]}"
