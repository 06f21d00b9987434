"""A panel of estimates, with their intervals, against a setting."""

from collections.abc import Mapping, Sequence

from alo.experiments.evidence.results import Value, value_order
from alo.experiments.evidence.statistics import Estimate
from alo.report.evidence.chart import Key, Panel
from alo.report.evidence.interactive import Plot, curves_plot, dots, reading
from alo.report.evidence.rows import Mark, Row, span
from alo.report.style import BASELINE, Axes
from alo.report.wording import capitalised, value_name

Curve = tuple[Key, Mapping[Value, Estimate]]


def limits_of(curves: Sequence[Curve]) -> tuple[float, float]:
    marks = [Mark(key, one.mean, one.interval) for key, own in curves for one in own.values()]
    return span([Row("", marks)])


def curve_panel(
    title: str, column: str, measure: str, curves: Sequence[Curve], limits: tuple[float, float]
) -> Panel:
    """Values stand evenly apart, as they are often unevenly chosen: 0.5, 0.9, 0.95, 0.99."""
    values = sorted({value for _, own in curves for value in own}, key=value_order)
    names = [value_name(column, value)[:14] for value in values]
    titles, joined = (
        (capitalised(column.replace("_", " ")), measure),
        not isinstance(values[0], str),
    )
    placed = []
    for number, (key, own) in enumerate(curves):
        shift = 0.14 * (number - (len(curves) - 1) / 2)
        marks = [
            (at + shift, one.mean, one.interval, reading(names[at], one.mean, one.interval))
            for at, one in zip(map(values.index, own), own.values(), strict=True)
        ]
        placed.append((key, marks))

    def draw(axes: Axes) -> None:
        every = len(values) // 9 + 1
        axes.set(xlim=(-0.5, len(values) - 0.5), ylim=limits, xlabel=titles[0], ylabel=measure)
        axes.set_xticks(range(0, len(values), every), names[::every])
        axes.axhline(0, color=BASELINE, linewidth=1.2)
        for key, marks in placed:
            places, means = [mark[0] for mark in marks], [mark[1] for mark in marks]
            if joined:
                axes.plot(places, means, color=key.colour, linewidth=1, alpha=0.6)
            for place, _, interval, _ in marks:
                if interval:
                    axes.vlines(place, *interval, color=key.colour, linewidth=2.2)
            axes.plot(places, means, **key.style)

    def plot() -> Plot:
        return curves_plot([dots(*one, joined=joined) for one in placed], names, titles, limits)

    return Panel(title, draw, 3.3, left=0.85, plot=plot)
