"""A comparison as one slide."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PIL import Image, ImageDraw

from alo.comparison import Column, Comparison
from alo.evidence.wording import METRICS
from alo.figures import labels
from alo.figures.marks import Sentence, answer_places, mark_passage
from alo.figures.overlay import VEIL, VEIL_COLOUR, Shape, heaviest, region_shapes
from alo.figures.style import INK, MUTED, RULE, SLIDE, arm_colour, new_figure, text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Everything is placed in points from the top left corner.
_WIDTH, _HEIGHT = 72 * SLIDE[0], 72 * SLIDE[1]
_MARGIN, _GUTTER = 40, 44
_BARS_TOP, _BODY_TOP, _BODY_BOTTOM = 138, 244, 492
_NUMBER_WIDTH = 28
_TOKEN = re.compile(r"[\u2e80-\u9fff]\s*|[^\s\u2e80-\u9fff]{1,30}\s*|\s+")


def comparison_figure(comparison: Comparison) -> "Figure":
    figure = new_figure()
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(_HEIGHT, 0), autoscale_on=False)
    axes.set_axis_off()
    question = textwrap.wrap(comparison.question, 70) or [""]
    size = 22 if len(question) == 1 else 13
    lines = question if len(question) == 1 else textwrap.wrap(comparison.question, 115, max_lines=3)
    _write(axes, _MARGIN, 40, "\n".join(lines), size, weight="bold")
    count = len(comparison.columns)
    width = (_WIDTH - 2 * _MARGIN - (count - 1) * _GUTTER) / count
    for place, column in enumerate(comparison.columns):
        _column(axes, comparison, column, _MARGIN + place * (width + _GUTTER), width)
    note = comparison.expected and f"Right answer: {comparison.expected}"
    if comparison.has_regions:
        note = "The clearer a region, the more weight it got."
    _write(axes, _MARGIN, 526, f"{note} {comparison.credit}".strip(), 10, MUTED)
    return figure


def _column(axes: "Axes", comparison: Comparison, column: Column, x: float, width: float) -> None:
    manifest, subject = column.manifest, comparison.subject
    colour = arm_colour(bool(manifest.get("alo"))) if manifest.get("method") else MUTED
    _box(axes, x, 72, width, 3, colour)
    _write(axes, x, 93, labels.arm(manifest), 17, colour, weight="bold")
    _write(axes, x, 114, _fit(column.title, 12, width), 12, MUTED)
    answers = column.result["answers"]
    places = [""] * len(answers)
    if isinstance(subject, str):
        sentences = mark_passage(subject, answers)
        places = answer_places(sentences)
        _passage(axes, sentences, x, width, colour)
    else:
        clear_at = heaviest([one.result for one in comparison.columns])
        shapes = region_shapes(
            column.result.get("regions", ()), column.grid, subject.size, clear_at
        )
        _photo(axes, subject, shapes, x, width, colour)
    for row, (answer, place) in enumerate(zip(answers, places, strict=True)):
        y = _BARS_TOP + 34 * row
        _write(axes, x, y + 3, str(row + 1), 13, colour, weight="bold")
        _write(axes, x + 20, y, _fit(answer["text"], 13, width - 160), 13)
        _write(axes, x + width - 52, y, place, 10, MUTED, ha="right")
        _write(axes, x + width, y, labels.percent(answer["probability"]), 13, ha="right")
        _box(axes, x + 20, y + 11, width - 20, 7, RULE)
        _box(axes, x + 20, y + 11, (width - 20) * answer["probability"], 7, colour)
    if scores := [f"{one.role} {one.score:.1f}" for one in labels.held_out(manifest)]:
        _write(axes, x, 507, f"Held-out {METRICS[manifest['task']]}: {', '.join(scores)}", 12)


def _passage(axes: "Axes", sentences: list[Sentence], x: float, width: float, colour: str) -> None:
    """The whole passage at the largest size that fits, or else only what surrounds the answers."""
    room, width = _BODY_BOTTOM - _BODY_TOP, width - _NUMBER_WIDTH
    if sum(len(piece.text) for one in sentences for piece in one.pieces) > 1000:
        sentences = [one for one in sentences if one.marked]
    for size in (15, 13, 11, 9):
        lines = [line for one in sentences for line in _wrap(one, size, width)]
        if len(lines) * size * 1.65 <= room:
            break
    else:
        lines = [line for line in lines if any(ranks for _, _, _, ranks, _ in line[1])]
    for row, (number, tokens) in enumerate(lines[: int(room / (size * 1.65))]):
        y = _BODY_TOP + (row + 0.5) * size * 1.65
        _write(axes, x + _NUMBER_WIDTH - 10, y, number, size - 3, MUTED, ha="right")
        for offset, length, text, ranks, is_tag in tokens:
            left = x + _NUMBER_WIDTH + offset
            if is_tag:
                _write(axes, left + 1, y - size / 3, text, size * 0.7, colour, weight="bold")
                continue
            _write(axes, left, y + size / 3, text, size, va="baseline")
            if 1 in ranks:
                _box(axes, left, y - 0.6 * size, length, 1.2 * size, colour, alpha=0.28)
            for rank, style in ((2, "-"), (3, ":")):
                if rank in ranks:
                    under = [y + size * (0.36 + 0.14 * rank)] * 2
                    axes.plot([left, left + length], under, style, color=colour, linewidth=1.3)


def _wrap(sentence: Sentence, size: float, width: float) -> list[tuple[str, list[tuple]]]:
    """Lines as (number, tokens); a token is (offset, length, text, ranks, is a rank's tag)."""
    tokens = []
    for piece in sentence.pieces:
        words = [re.sub(r"\s+", " ", word) for word in _TOKEN.findall(piece.text)]
        tokens += [(text_width(word, size), word.strip(), piece.ranks, False) for word in words]
        tokens += [(0.65 * size, str(rank), (), True) for rank in piece.ending]
    directions = (unicodedata.bidirectional(c) for piece in sentence.pieces for c in piece.text)
    backwards = next((one for one in directions if one in ("L", "R", "AL")), "L") != "L"
    lines: list[tuple[str, list[tuple]]] = [(str(sentence.number), [])]
    used = 0.0
    for length, text, ranks, is_tag in tokens:
        if used and used + length > width and not is_tag:
            lines.append(("", []))
            used = 0.0
        offset = width - used - text_width(text, size) if backwards else used
        lines[-1][1].append((offset, length, text, ranks, is_tag))
        used += length
    return lines


def _photo(
    axes: "Axes", photo: Image.Image, shapes: Sequence[Shape], x: float, width: float, colour: str
) -> None:
    from matplotlib.patheffects import withStroke

    scale = min(width / photo.width, (_BODY_BOTTOM - _BODY_TOP) / photo.height)
    across, down = photo.width * scale, photo.height * scale
    x += (width - across) / 2
    picture = photo.resize((max(1, round(3 * across)), max(1, round(3 * down))))
    extent = (x, x + across, _BODY_TOP + down, _BODY_TOP)
    axes.imshow(_veiled(picture, shapes), extent=extent, aspect="auto")
    for shape in reversed(shapes):
        for loop in shape.loops:
            axes.fill(
                [x + across * point[0] for point in loop],
                [_BODY_TOP + down * point[1] for point in loop],
                fill=False,
                edgecolor=colour,
                linewidth=2.5 if shape.rank == 1 else 1.5,
                path_effects=[
                    withStroke(linewidth=4 if shape.rank == 1 else 3, foreground="white")
                ],
            )
        tag = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": colour}
        at = (x + across * shape.anchor[0], _BODY_TOP + down * shape.anchor[1])
        _write(
            axes, *at, f"{shape.rank} · {labels.percent(shape.weight)}", 10, ha="center", bbox=tag
        )


def _veiled(picture: Image.Image, shapes: Sequence[Shape]) -> Image.Image:
    from PIL import ImageChops

    veil = Image.new("L", picture.size, round(255 * VEIL) if shapes else 0)
    for shape in reversed(shapes):
        inside = Image.new("1", picture.size)
        for loop in shape.loops:  # a second loop over the same pixels is a hole
            filled = Image.new("1", picture.size)
            corners = [(x * picture.width, y * picture.height) for x, y in loop]
            ImageDraw.Draw(filled).polygon(corners, fill=1)
            inside = ImageChops.logical_xor(inside, filled)
        veil.paste(round(255 * shape.veil), mask=inside)
    return Image.composite(Image.new("RGB", picture.size, VEIL_COLOUR), picture, veil)


def _fit(text: str, size: float, width: float) -> str:
    whole = text = " ".join(text.split())
    while text_width(text, size) > width:
        text = text[: len(text) * 9 // 10]
    return text if text == whole else f"{text}…"


def _write(
    axes: "Axes", x: float, y: float, text: str, size: float, colour: str = INK, **style: Any
) -> None:
    style.setdefault("va", "center")
    axes.text(x, y, text, fontsize=size, color=colour, **style)


def _box(
    axes: "Axes", x: float, y: float, width: float, height: float, colour: str, alpha: float = 1
) -> None:
    from matplotlib.patches import Rectangle

    axes.add_artist(Rectangle((x, y), width, height, facecolor=colour, alpha=alpha, linewidth=0))
