"""Each kind of panel as a Plotly figure, in plain dictionaries. Exports are matplotlib's."""

import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any

from alo.report.evidence.chart import Key, grouped
from alo.report.style import BASELINE, INK, MUTED
from alo.report.wording import signed

Plot = dict[str, Any]
Dot = tuple[float, float, tuple[float, float] | None, str]  # x, y, an interval, and its hover text

_LABELS = 140  # pixels
_HEADING = {"font": {"color": MUTED}, "align": "left"}
_SYMBOLS = {"o": "circle", "s": "square", "D": "diamond", "^": "triangle-up"}


def text(words: str, width: int = 0) -> str:
    """Plotly reads some HTML in every label."""
    lines = textwrap.wrap(words, width, max_lines=2, placeholder="…") if width else [words]
    return "<br>".join(escape(line, quote=False) for line in lines)


def reading(label: str, value: float, interval: tuple[float, float] | None) -> str:
    span = " ({} to {})".format(*map(signed, interval)) if interval else ""
    return f"{label}: {signed(value)}{span}"


def dots(key: Key, marks: Sequence[Dot], across: bool = False, joined: bool = False) -> Plot:
    """`across` says that the intervals lie along x."""
    ends = [
        (interval or (x if across else y,) * 2, x if across else y) for x, y, interval, _ in marks
    ]
    symbol = _SYMBOLS[key.marker] + "-open" * (not key.filled)
    return {
        "meta": key.label,
        "mode": "lines+markers" if joined else "markers",
        "x": [mark[0] for mark in marks],
        "y": [mark[1] for mark in marks],
        "marker": {"color": key.colour, "symbol": symbol, "size": 10},
        "line": {"color": key.colour, "width": 1},
        "error_x" if across else "error_y": {
            "array": [high - value for (_, high), value in ends],
            "arrayminus": [value - low for (low, _), value in ends],
            **{"color": key.colour, "width": 0, "thickness": 2.5},
        },
        "hovertext": [text(mark[3]) for mark in marks],
        "hoverinfo": "text",
    }


def rows_plot(rows: Sequence[Any], axis: str, limits: tuple[float, float]) -> Plot:
    marks = [(y, row, mark) for y, row in enumerate(rows) for mark in row.marks]
    data = [
        dots(
            alike[0][2].key,
            [
                (m.value, y, m.interval, reading(row.label, m.value, m.interval))
                for y, row, m in alike
            ],
            across=True,
        )
        for alike in grouped(marks, lambda one: one[2].key)
    ]
    marked = {y: row for y, row in enumerate(rows) if row.marks}
    beside = {"xref": "paper", "showarrow": False, "xanchor": "left"}
    notes = [beside | {"x": 1, "y": y, "text": text(row.text)} for y, row in marked.items()]
    notes += [
        beside | {"x": 0, "xshift": -_LABELS, "y": y, "text": text(row.label, 52), **_HEADING}
        for y, row in enumerate(rows)
        if not row.marks
    ]
    labels = [
        ("<b>{}</b>" if row.strong else "{}").format(text(row.label, 19)) for row in marked.values()
    ]
    zero = {"type": "line", "x0": 0, "x1": 0, "line": {"color": MUTED, "width": 1}}
    layout = {
        "margin": {"l": _LABELS, "r": 14 + 8 * max(len(row.text) for row in rows), "t": 4, "b": 8},
        "xaxis": {"range": limits, "title": {"text": text(axis)}},
        "yaxis": {"range": [len(rows) - 0.5, -0.5], "fixedrange": True, "automargin": False}
        | {"tickvals": list(marked), "ticktext": labels},
        "annotations": notes,
        "shapes": [zero | {"y0": y - 0.5, "y1": y + 0.5, "layer": "below"} for y in marked],
    }
    return {"data": data, "layout": layout}


def curves_plot(
    traces: list[Plot], names: Sequence[str], titles: tuple[str, str], limits: tuple[float, float]
) -> Plot:
    zero = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 0, "layer": "below"}
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(text, names))}
    layout = {
        "xaxis": {"range": [-0.5, len(names) - 0.5], "title": {"text": text(titles[0])}} | ticks,
        "yaxis": {"range": limits, "title": {"text": text(titles[1])}},
        "shapes": [zero | {"line": {"color": BASELINE, "width": 1.5}}],
    }
    return {"data": traces, "layout": layout}


def arrows_plot(
    traces: list[Plot], moves: Sequence[tuple[str, Any, Any]], titles: Sequence[str]
) -> Plot:
    """A move is a label, and the places of a baseline and of its twin."""
    lines = [{"x0": a[0], "y0": a[1], "x1": b[0], "y1": b[1]} for _, a, b in moves]
    places = [point for _, *points in moves for point in points]
    axes = [
        {"title": {"text": text(title)}, "showgrid": True}
        | {"autorangeoptions": {"include": [min(values) - 2, max(values) + 2]}}
        for title, values in zip(titles, zip(*places, strict=True), strict=True)
    ]
    layout = {
        "xaxis": axes[0],
        "yaxis": axes[1],
        "shapes": [line | {"type": "line", "line": {"color": INK, "width": 1}} for line in lines],
        "annotations": [
            {"x": end[0], "y": end[1], "text": text(label), "arrowcolor": MUTED, "arrowwidth": 0.5}
            | {"ax": 30 * (-1) ** number, "ay": -26 * (-1) ** number, "standoff": 6}
            for number, (label, _, end) in enumerate(sorted(moves, key=lambda one: -one[2][1]))
        ],
    }
    return {"data": traces, "layout": layout}
