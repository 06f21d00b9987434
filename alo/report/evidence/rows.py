"""A panel of labelled rows with marks on one axis: forest plots and dot plots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from alo.report.evidence.chart import (
    ABOVE,
    BELOW,
    BOLD,
    FONT,
    WIDTH,
    Key,
    Panel,
    fitted_label,
    fitted_size,
    grouped,
)
from alo.report.evidence.interactive import rows_plot
from alo.report.style import INK, MUTED, RULE, Axes, text_width

_ROW = 0.29  # inches


@dataclass(frozen=True)
class Mark:
    key: Key
    value: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Row:
    """With no marks, a heading."""

    label: str
    marks: Sequence[Mark] = ()
    text: str = ""
    strong: bool = False


def span(rows: Iterable[Row]) -> tuple[float, float]:
    """Axis limits that hold zero and every mark, with a little air."""
    values = [0.0]
    for row in rows:
        values += [value for mark in row.marks for value in (mark.value, *(mark.interval or ()))]
    air = 0.05 * (max(values) - min(values)) or 1
    return min(values) - air, max(values) + air


def rows_panel(title: str, rows: Sequence[Row], axis: str, limits: tuple[float, float]) -> Panel:
    def room(text: str, row: Row) -> float:
        return text_width(text, FONT) * (BOLD if row.strong else 1) / 72 + 0.2

    left = min(max([1.5, *(room(row.label, row) for row in rows if row.marks)]), 2.3)
    right = max(room(row.text, row) for row in rows)
    draw = partial(_draw, rows, axis, limits, left, right)
    plot = partial(rows_plot, rows, axis, limits)
    return Panel(title, draw, ABOVE + BELOW + _ROW * len(rows), left, right, plot)


def _draw(
    rows: Sequence[Row],
    axis: str,
    limits: tuple[float, float],
    left: float,
    right: float,
    axes: Axes,
) -> None:
    axes.set(xlim=limits, ylim=(len(rows) - 0.5, -0.5), yticks=[], xlabel=axis)
    axes.spines["left"].set_visible(False)
    inside = WIDTH - left - right
    write = partial(axes.text, transform=axes.get_yaxis_transform(), va="center", color=INK)
    for y, row in enumerate(rows):
        weight = "bold" if row.strong else "normal"
        if not row.marks:
            write(
                -left / inside, y, row.label, size=fitted_size(row.label, WIDTH, 10.5), color=MUTED
            )
            continue
        label, size = fitted_label(row.label, left - 0.15)
        write((0.08 - left) / inside, y, label, size=size, weight=weight)
        write(1 + (right - 0.02) / inside, y, row.text, size=FONT, weight=weight, ha="right")

    marked = [y for y, row in enumerate(rows) if row.marks]
    axes.hlines(marked, *limits, color=RULE, linewidth=0.6, zorder=1)
    # The zero line breaks for headings, which run across it.
    ends = [y - 0.5 for y in marked], [y + 0.5 for y in marked]
    axes.vlines([0] * len(marked), *ends, color=MUTED, linewidth=1, zorder=1)
    marks = [(y, mark) for y, row in enumerate(rows) for mark in row.marks]
    for alike in grouped(marks, lambda placed: placed[1].key):
        key = alike[0][1].key
        if bars := [(y, *mark.interval) for y, mark in alike if mark.interval]:
            axes.hlines(*zip(*bars, strict=True), color=key.colour, linewidth=2.2)
        axes.plot([mark.value for _, mark in alike], [y for y, _ in alike], **key.style)
