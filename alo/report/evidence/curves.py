"""A panel of estimates, with their intervals, against a setting."""

from collections.abc import Mapping, Sequence
from functools import partial

from alo.experiments.evidence.results import Value, value_order
from alo.experiments.evidence.statistics import Estimate
from alo.report.evidence.chart import Key, Panel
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
    return Panel(title, partial(_draw, column, measure, curves, limits), 3.3, left=0.85)


def _draw(
    column: str, measure: str, curves: Sequence[Curve], limits: tuple[float, float], axes: Axes
) -> None:
    """Values stand evenly apart, as they are often unevenly chosen: 0.5, 0.9, 0.95, 0.99."""
    values = sorted({value for _, own in curves for value in own}, key=value_order)
    every = len(values) // 9 + 1
    names = [value_name(column, value)[:14] for value in values]
    axes.set(xlim=(-0.5, len(values) - 0.5), ylim=limits, ylabel=measure)
    axes.set_xlabel(capitalised(column.replace("_", " ")))
    axes.set_xticks(range(0, len(values), every), names[::every])
    axes.axhline(0, color=BASELINE, linewidth=1.2)
    for number, (key, own) in enumerate(curves):
        places = [values.index(value) + 0.14 * (number - (len(curves) - 1) / 2) for value in own]
        means = [one.mean for one in own.values()]
        if not isinstance(values[0], str):
            axes.plot(places, means, color=key.colour, linewidth=1, alpha=0.6)
        for place, one in zip(places, own.values(), strict=True):
            if one.interval:
                axes.vlines(place, *one.interval, color=key.colour, linewidth=2.2)
        axes.plot(places, means, **key.style)
