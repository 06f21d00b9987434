"""A chart is a few panels of one width, so that they can flow on a page or fill a figure."""

import textwrap
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from alo import naming
from alo.errors import UserError
from alo.report.style import ARM_COLOURS, INK, MUTED, Axes, Figure, new_figure, text_width, tidy

Item = TypeVar("Item")

FONT = 11.5  # points
BOLD = 1.15  # how much wider bold type is
WIDTH = 5.6  # inches, as are the other lengths: this type stays legible on a phone
ABOVE, BELOW = 0.42, 0.62  # room for a panel's title and for its x axis
MAX_PANELS = 16
MAX_INCHES = 90  # of all panels, end to end
_MARGIN = 0.35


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


def chart_figure(chart: Chart) -> Figure:
    """Every panel, two abreast, with the title, the legend and the note: it stands on its own."""
    from matplotlib.lines import Line2D

    lines = [chart.panels[start : start + 2] for start in range(0, len(chart.panels), 2)]
    heights = [max(panel.height for panel in line) + 0.2 for line in lines]
    note = textwrap.wrap(chart.note, 135)
    width, top = 2 * WIDTH + 3 * _MARGIN, 1.25
    height = top + sum(heights) + 0.21 * len(note) + _MARGIN
    figure = _blank(width, height)
    x = _MARGIN / width
    figure.text(x, 1 - 0.55 / height, chart.title, fontsize=19, fontweight="bold", color=INK)
    figure.legend(
        handles=[Line2D([], [], label=key.label, **key.style) for key in chart.keys],
        loc="upper left",
        bbox_to_anchor=(x, 1 - 0.75 / height),
        ncols=len(chart.keys),
        frameon=False,
        fontsize=FONT,
        labelcolor=INK,
        handletextpad=0.1,
        borderpad=0,
        borderaxespad=0,
    )
    for line, line_height in zip(lines, heights, strict=True):
        for column, panel in enumerate(line):
            _place(figure, panel, _MARGIN + column * (WIDTH + _MARGIN), top)
        top += line_height
    figure.text(x, 1 - top / height, "\n".join(note), fontsize=10.5, color=MUTED, va="top")
    return figure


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
