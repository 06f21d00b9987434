"""A chart is a few panels of one width, so that they can flow on a page or fill a figure."""

import math
import textwrap
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from alo import naming
from alo.arms import arm_label
from alo.errors import UserError
from alo.report.canvas import wrap
from alo.report.style import (
    ARM_COLOURS,
    INK,
    MUTED,
    Axes,
    Figure,
    arm_colour,
    new_figure,
    text_width,
    tidy,
)

Item = TypeVar("Item")

FONT = 11.5  # points
BOLD = 1.15  # how much wider bold type is
WIDTH = 5.6  # inches, as are the other lengths: this type stays legible on a phone
ABOVE, BELOW = 0.42, 0.62  # room for a panel's title and for its x axis
MAX_PANELS = 16
MAX_INCHES = 90  # of all panels, end to end
# The widths of a two-column journal. A panel's type is then 7 points.
PAPER_WIDTHS = {"column": 3.5, "page": 7.16}
_MARGIN = 0.06


@dataclass(frozen=True)
class Key:
    """How one kind of mark looks, and what the legend calls it."""

    label: str
    colour: str
    marker: str = "o"  # matplotlib's: o, s, D or ^
    filled: bool = True

    @property
    def style(self) -> dict:
        return {
            "color": self.colour,
            "marker": self.marker,
            "markerfacecolor": self.colour if self.filled else "none",
            "markersize": 7.5 if self.marker in "o^" else 6.5,
            "markeredgewidth": 1.3,
            "linestyle": "none",
        }


@dataclass(frozen=True)
class Panel:
    title: str
    draw: Callable[[Axes], None]
    height: float = 3.7
    left: float = 0.75
    right: float = 0.2
    plot: Callable[[], dict] = dict  # the same, as a Plotly figure


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    keys: Sequence[Key]
    panels: Sequence[Panel]

    def __post_init__(self) -> None:
        if len(self.panels) > MAX_PANELS or sum(one.height for one in self.panels) > MAX_INCHES:
            raise UserError(
                "This table has too many set-ups for one figure. Use its numbers, or fewer rows."
            )


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """Items with the same key together, in order of first appearance."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def fitted_size(text: str, inches: float, size: float = FONT) -> float:
    """`size`, or the smaller one at which the text's longest line fits."""
    widest = max(text_width(line, size) for line in text.split("\n"))
    return min(size, size * 72 * inches / max(widest, 1))


def fitted_label(label: str, inches: float) -> tuple[str, float]:
    """The label and its type size: on two lines, if one would be too small to read."""
    if (size := fitted_size(label, inches)) >= 0.75 * FONT:
        return label, size
    label = textwrap.fill(label, len(label) * 2 // 3, max_lines=2, placeholder="…")
    return label, fitted_size(label, inches, 8)


def panel_figure(panel: Panel) -> Figure:
    figure = _blank(WIDTH, panel.height)
    _place(figure, panel, 0, 0)
    return figure


def chart_figure(chart: Chart, width: str = "page") -> Figure:
    """Every panel with the title, the legend and the note, at one of `PAPER_WIDTHS`."""
    from matplotlib.lines import Line2D

    across = 2 if width == "page" else 1
    lines = [chart.panels[at : at + across] for at in range(0, len(chart.panels), across)]
    heights = [max(panel.height for panel in line) + 0.2 for line in lines]
    room = across * WIDTH + (across - 1) * 0.3
    title, note = wrap(chart.title, 15, 72 * room / BOLD, 3), wrap(chart.note, FONT, 70 * room, 40)
    widest = max((text_width(key.label, FONT) for key in chart.keys), default=0) + 45
    keys_across = max(1, int(72 * room / widest))
    keys_at = 0.1 + 0.27 * len(title)
    top = keys_at + 0.15 + 0.26 * math.ceil(len(chart.keys) / keys_across)
    whole, height = room + 2 * _MARGIN, top + sum(heights) + 0.2 * len(note) + 0.1

    figure, x = _blank(whole, height), _MARGIN / whole
    heading: dict = {"fontsize": 15, "fontweight": "bold", "color": INK, "va": "top"}
    figure.text(x, 1 - _MARGIN / height, "\n".join(title), **heading)
    scale = PAPER_WIDTHS[width] / whole
    figure.legend(
        handles=[Line2D([], [], label=key.label, **key.style) for key in chart.keys],
        loc="upper left",
        bbox_to_anchor=(x, 1 - keys_at / height),
        ncols=keys_across,
        frameon=False,
        fontsize=FONT * scale,  # its spacing is fixed from this
        labelcolor=INK,
        handletextpad=0.1,
        borderpad=0,
        borderaxespad=0,
    )
    for line, line_height in zip(lines, heights, strict=True):
        for column, panel in enumerate(line):
            _place(figure, panel, _MARGIN + column * (WIDTH + 0.3), top)
        top += line_height
    figure.text(x, 1 - top / height, "\n".join(note), fontsize=FONT, color=MUTED, va="top")
    _shrink(figure, scale)
    return figure


def _shrink(figure: Figure, scale: float) -> None:
    """Places are shares of the figure already. Type, lines and marks are in points."""
    for text in {*figure.texts, *(one for axes in figure.axes for one in axes.texts)}:
        text.set_fontsize(scale * float(text.get_fontsize()))
    for axes in figure.axes:
        tidy(axes, scale * FONT)
        axes.tick_params(pad=2, length=2)
        axes.xaxis.labelpad = axes.yaxis.labelpad = 2
        for marks in axes.collections:
            marks.set_linewidth(scale * np.asarray(marks.get_linewidth()))  # type: ignore[arg-type]
    for line in [*(x for axes in figure.axes for x in axes.lines), *figure.legends[0].get_lines()]:
        line.set(linewidth=scale * line.get_linewidth(), markersize=scale * line.get_markersize())
    figure.set_size_inches(*scale * figure.get_size_inches())
    figure.set_dpi(300)


def _blank(width: float, height: float) -> Figure:
    figure = new_figure((width, height))
    # Fixed margins line the panels up, and draw faster than a solved layout.
    figure.set_layout_engine("none")
    return figure


def _place(figure: Figure, panel: Panel, x: float, top: float) -> None:
    width, height = figure.get_size_inches()
    size = fitted_size(panel.title, WIDTH / BOLD, 13)
    figure.text(
        x / width, 1 - (top + 0.22) / height, panel.title, size=size, weight="bold", color=INK
    )
    axes = figure.add_axes(
        (
            (x + panel.left) / width,
            1 - (top + panel.height - BELOW) / height,
            (WIDTH - panel.left - panel.right) / width,
            (panel.height - ABOVE - BELOW) / height,
        ),
        facecolor="none",
    )
    tidy(axes, FONT)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    axes.ticklabel_format(useOffset=False)
    panel.draw(axes)


ARM_KEYS = {
    arm: Key(naming.ARMS[arm], colour, marker)
    for (arm, colour), marker in zip(ARM_COLOURS.items(), "sos^", strict=True)
}
MEASURED = Key("Measured, with 95% interval", ARM_COLOURS["alo"])
MEAN = Key("Mean of the rows", INK, "s")
PAPER = Key("The paper’s (one seed)", MUTED, "D", filled=False)


def arm_key(arm: str) -> Key:
    return ARM_KEYS.get(arm) or Key(arm_label(arm), arm_colour(arm), "D")
