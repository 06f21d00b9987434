"""What the slides of a comparison and of a probe share: a title, a column's head, and bars."""

from typing import Any

from alo.inference.comparison import Column
from alo.report import labels
from alo.report.canvas import WIDTH, Area, Canvas, fit, leading, wrap
from alo.report.style import MUTED, RULE, model_colour, text_width

MARGIN, GUTTER = 40, 44
INSIDE = WIDTH - 2 * MARGIN


def titled(title: str) -> Canvas:
    canvas, bold_width = Canvas(), 0.86 * INSIDE
    size = 22 if text_width(title, 22) <= bold_width else 13
    lines = wrap(title, size, bold_width, 3)
    canvas.lines(MARGIN, 32 - len(lines) * leading(size) / 2, lines, size, weight="bold")
    return canvas


def column_head(canvas: Canvas, column: Column, area: Area) -> str:
    """It is 50 points high. Returns the column's colour."""
    colour = model_colour(column.manifest)
    canvas.box(area._replace(height=3), colour)
    canvas.write(area.x, area.y + 18, labels.arm(column.manifest), 16, colour, weight="bold")
    canvas.write(area.x, area.y + 37, fit(column.title, 11, area.width), 11, MUTED)
    return colour


def bar(canvas: Canvas, line: Area, label: str, note: str, share: float, *paint: Any) -> None:
    """`line` is as high as the type is large, and its `y` is the label's middle."""
    x, y, width, size = line
    canvas.write(x, y, fit(label, size, width - 4.2 * size - text_width(note, 10)), size)
    canvas.write(x + width - 3.8 * size, y, note, 10, MUTED, ha="right")
    canvas.write(x + width, y, labels.percent(share), size, ha="right")
    track = Area(x, y + 0.75 * size, width, 0.45 * size)
    canvas.box(track, RULE)
    canvas.box(track._replace(width=width * share), *paint)
