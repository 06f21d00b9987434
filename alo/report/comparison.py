"""A comparison as one slide."""

import re
import unicodedata
from collections.abc import Sequence

from PIL import Image, ImageDraw

from alo.inference.comparison import Column, Comparison
from alo.naming import METRICS
from alo.report import labels
from alo.report.agreement import agreement, budget_note
from alo.report.canvas import TOKEN, Area, Canvas, fit
from alo.report.marks import Sentence, answer_places, mark_passage
from alo.report.overlay import VEIL, VEIL_COLOUR, Outline, heaviest, place_tags, region_shapes
from alo.report.slides import GUTTER, INSIDE, MARGIN, bar, column_head, titled
from alo.report.style import MUTED, Figure, text_width
from alo.report.wording import counted

_TOP, _BOTTOM = 86, 510
_NUMBER_WIDTH = 28


def comparison_figure(comparison: Comparison) -> Figure:
    """One or two models side by side, or up to four in two rows."""
    canvas, columns = titled(comparison.question), comparison.columns
    canvas.write(MARGIN, 68, fit(agreement(comparison), 13, INSIDE), 13)
    rows = 1 + (len(columns) > 2)
    height = (_BOTTOM - _TOP) / rows
    areas = [
        area
        for row in range(rows)
        for area in Area(MARGIN, _TOP + row * height, INSIDE, height - 8).across(
            min(len(columns), 2), GUTTER / rows
        )
    ]
    for column, area in zip(columns, areas, strict=False):
        _column(canvas, comparison, column, area, is_low=rows > 1)
    notes = [comparison.expected and f"Right answer: {comparison.expected}."]
    notes += ["The clearer a region, the more weight it got." * comparison.has_regions]
    notes += ["One example proves nothing.", budget_note(comparison), comparison.credit]
    canvas.write(MARGIN, 520, fit(" ".join(notes), 10, INSIDE), 10, MUTED)
    return canvas.figure


def _column(
    canvas: Canvas, comparison: Comparison, column: Column, area: Area, is_low: bool
) -> None:
    """In a low area, the picture stands beside the answers, and not under them."""
    manifest, subject = column.manifest, comparison.subject
    colour = column_head(canvas, column, area)
    bars = Area(area.x, area.y + 62, area.width * (0.4 if is_low else 1), 11 if is_low else 13)
    left, top = (bars.width + 10, 50) if is_low else (0, 164)
    body = Area(
        area.x + left, area.y + top, area.width - left, area.height - top - 16 * (not is_low)
    )

    answers = comparison.answers(column)
    places = [""] * len(answers)
    if isinstance(subject, str):
        sentences = mark_passage(subject, answers)
        places = places if is_low else answer_places(sentences)
        _passage(canvas, sentences, body, colour)
    else:
        clear_at = heaviest([one.result for one in comparison.columns])
        regions = column.result.get("regions", ())
        _photo(
            canvas,
            subject,
            region_shapes(regions, column.grid, subject.size, clear_at),
            body,
            colour,
        )
    for row, (answer, place) in enumerate(zip(answers, places, strict=True)):
        y = bars.y + 33 * row
        canvas.write(bars.x, y + 3, str(row + 1), bars.height, colour, weight="bold")
        line = Area(bars.x + 16, y, bars.width - 16, bars.height)
        bar(canvas, line, answer["text"], place, answer["probability"], colour)

    if scores := [f"{one.role} {one.score:.1f}" for one in labels.held_out(manifest)]:
        words = [f"Held-out {METRICS[manifest['task']]}:", ", ".join(scores)]
        lines = words if is_low else [" ".join(words)]
        canvas.lines(area.x, area.y + area.height - 15 * len(lines), lines, 11)


def _passage(canvas: Canvas, sentences: list[Sentence], area: Area, colour: str) -> None:
    """The whole passage at the largest size that fits, or else only what surrounds the answers."""
    x, width, every = area.x, area.width - _NUMBER_WIDTH, sentences
    if sum(len(piece.text) for one in sentences for piece in one.pieces) > 1000:
        sentences = [one for one in sentences if one.marked]
    for size in (15, 13, 11, 10, 9):
        lines = [line for one in sentences for line in _wrap(one, size, width)]
        if (len(lines) + (sentences != every)) * size * 1.55 <= area.height:
            break
    room, is_cut = int(area.height / (size * 1.55)), sentences != every
    if len(lines) + is_cut > room:
        marked = [line for line in lines if any(ranks for _, _, _, ranks, _ in line[1])]
        lines, is_cut = marked[: room - 1], True
    if is_cut:
        note = fit(f"[…] Cut to the answers, from {counted(len(every), 'sentence')}.", 9, width)
        canvas.write(x + _NUMBER_WIDTH, area.y + (len(lines) + 0.5) * size * 1.55, note, 9, MUTED)

    for row, (number, tokens) in enumerate(lines):
        y = area.y + (row + 0.5) * size * 1.55
        canvas.write(x + _NUMBER_WIDTH - 10, y, number, size - 3, MUTED, ha="right")
        for offset, length, text, ranks, is_tag in tokens:
            left = x + _NUMBER_WIDTH + offset
            if is_tag:
                canvas.write(left + 1, y - size / 3, text, size * 0.7, colour, weight="bold")
                continue
            canvas.write(left, y, text, size)
            if 1 in ranks:
                canvas.box(Area(left, y - 0.6 * size, length, 1.2 * size), colour, alpha=0.28)
            for rank, style in ((2, "-"), (3, ":")):
                if rank in ranks:
                    under = [y + size * (0.36 + 0.14 * rank)] * 2
                    canvas.axes.plot(
                        [left, left + length], under, style, color=colour, linewidth=1.3
                    )


def _wrap(sentence: Sentence, size: float, width: float) -> list[tuple[str, list[tuple]]]:
    """Lines as (number, tokens); a token is (offset, length, text, ranks, is a rank's tag)."""
    tokens = []
    for piece in sentence.pieces:
        words = [re.sub(r"\s+", " ", word) for word in TOKEN.findall(piece.text)]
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
    canvas: Canvas, photo: Image.Image, shapes: Sequence[Outline], area: Area, colour: str
) -> None:
    from matplotlib.patheffects import withStroke

    x, top, width, height = area
    scale = min(width / photo.width, height / photo.height)
    across, down = photo.width * scale, photo.height * scale
    x += (width - across) / 2
    picture = photo.resize((max(1, round(3 * across)), max(1, round(3 * down))))
    canvas.picture(Area(x, top, across, down), _veiled(picture, shapes))
    for shape in reversed(shapes):
        for loop in shape.loops:
            canvas.axes.fill(
                [x + across * point[0] for point in loop],
                [top + down * point[1] for point in loop],
                fill=False,
                edgecolor=colour,
                linewidth=2.5 if shape.rank == 1 else 1.5,
                path_effects=[
                    withStroke(linewidth=4 if shape.rank == 1 else 3, foreground="white")
                ],
            )
    tag = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": colour}
    for shape, place in zip(shapes, place_tags(shapes), strict=True):
        text = " ".join(filter(None, [f"{shape.rank} ·", shape.name, labels.percent(shape.weight)]))
        margin = min(text_width(text, 10) / 2 + 4, across / 2)
        middle = min(max(across * place[0], margin), across - margin)
        canvas.write(x + middle, top + down * place[1], text, 10, ha="center", bbox=tag)


def _veiled(picture: Image.Image, shapes: Sequence[Outline]) -> Image.Image:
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
