"""Curves as SVG. Gradio patches only what differs in an HTML block, so they grow in place."""

from collections.abc import Mapping
from html import escape

from alo.experiments.live.outcome import Outcome
from alo.experiments.live.plan import arm_name
from alo.report.live.curves import (
    EXCEPTION,
    Line,
    Panel,
    exception_marks,
    last_step,
    score_panels,
    step_panels,
)
from alo.report.live.slide import DASHES, line_colour, line_look

_SIDE = 1000  # of a plot's own coordinates, which are stretched to fit


def draw_curves(outcome: Outcome, earlier: Mapping[int, Outcome]) -> str:
    others = list(earlier.values())
    steps = last_step(outcome, others)
    rows = (
        "".join(_panel(panel, steps) for panel in panels(outcome, others))
        for panels in (score_panels, step_panels)
    )
    return _legend(outcome, earlier) + "".join(f'<div class="plots">{row}</div>' for row in rows)


def _legend(outcome: Outcome, earlier: Mapping[int, Outcome]) -> str:
    keys = [f"<li>{_swatch(arm)}{escape(arm_name(arm))}</li>" for arm in outcome.tracks]
    keys += [
        f'<li><svg aria-hidden="true"><path d="M0 5H40" stroke-dasharray="{_dashes(place)}"/></svg>'
        f"Run {number}</li>"
        for place, number in enumerate(earlier, 1)
    ]
    keys += [f'<li><i class="exception"></i>{EXCEPTION}</li>'] * bool(exception_marks(outcome))
    return f'<ul class="arm-keys">{"".join(keys)}</ul>'


def _panel(panel: Panel, steps: int) -> str:
    readings = "".join(
        f'<span data-arm="{arm}" title="{escape(arm_name(arm))}">{_swatch(arm)}{text}</span>'
        for arm, text in panel.readings.items()
    )
    latest = "".join(f". {arm_name(arm)}: {text}" for arm, text in panel.readings.items())
    lines = "".join(_line(line, steps, panel.top) for line in panel.lines)
    if 0 < panel.limit <= panel.top:
        lines += f'<path class="limit" d="M0 {_SIDE * (1 - panel.limit / panel.top):.0f}H{_SIDE}"/>'
    if panel.marks:
        dots = (
            f"M{_SIDE * x / steps:.0f} {_SIDE * (1 - y / panel.top):.0f}h0" for x, y in panel.marks
        )
        lines += f'<path class="exceptions" d="{"".join(dots)}"/>'
    grid = "".join(f"M0 {level}H{_SIDE}" for level in (0, _SIDE // 2, _SIDE))
    levels = "".join(f"<span>{panel.top * share:.3g}</span>" for share in (1, 0.5, 0))
    return (
        f'<figure class="plot" data-plot="{panel.key}"><figcaption>{escape(panel.title)}'
        f'</figcaption><p class="latest">{readings}</p>'
        f'<div class="levels" aria-hidden="true">{levels}</div>'
        f'<svg viewBox="0 0 {_SIDE} {_SIDE}" preserveAspectRatio="none" role="img" '
        f'aria-label="{escape(panel.title + latest)}"><path class="grid" d="{grid}"/>{lines}</svg>'
        f'<div class="span" aria-hidden="true"><span>0</span><span>step</span>'
        f"<span>{steps:,}</span></div></figure>"
    )


def _line(line: Line, steps: int, top: float) -> str:
    points = [
        f"{_SIDE * step / steps:.0f},{_SIDE * (1 - value / top):.0f}"
        for step, value in zip(line.steps, line.values, strict=True)
    ]
    width, opacity = line_look(line)
    # A lone point is repeated, so that its round ends show as a dot.
    return (
        f'<polyline data-arm="{line.arm}" data-earlier="{line.earlier}" '
        f'stroke="{line_colour(line.arm)}" stroke-width="{1.25 * width:g}" opacity="{opacity}" '
        f'stroke-dasharray="{_dashes(line.earlier)}" '
        f'points="{" ".join(points * 2 if len(points) == 1 else points)}"/>'
    )


def _dashes(earlier: int) -> str:
    return " ".join(str(2 * length) for length in DASHES[earlier]) or "none"


def _swatch(arm: str) -> str:
    return f'<i style="background:{line_colour(arm)}"></i>'
