"""ALO minus baseline as the lag grows (the paper's Figs 4 and 6)."""

from collections.abc import Sequence
from functools import partial

from alo import naming
from alo.experiments.evidence.effects import Comparison, lag_effects
from alo.experiments.evidence.results import TASKS, Results
from alo.experiments.evidence.statistics import tally
from alo.report import wording
from alo.report.evidence.chart import MEASURED, Chart, Panel, grouped
from alo.report.evidence.rows import Mark, Row, span
from alo.report.style import BASELINE, MUTED, Axes


def lag_chart(results: Results) -> Chart:
    panels, shown = [], []
    for task in TASKS:
        effects = lag_effects(results, task)
        model = wording.namer([one.baseline for one in effects])
        marks = [Mark(MEASURED, one.effect.mean, one.effect.interval) for one in effects]
        limits = span([Row("", marks)])
        for curve in grouped(effects, lambda one: (one.series.setup, one.series.test_split)):
            first = curve[0].baseline
            role = naming.ROLES.get(first.role or "") or naming.split_name(first.test_split)
            title = f"{model(first)}{wording.trained_on(first, ', ')}: {role}"
            panels.append(Panel(title, partial(_draw, curve, limits), 3.3, left=0.85))
        shown += effects
    note = (
        "The lag is how many steps apart the two losses in γ are. All lags share one baseline, the "
        "blue line, so its luck moves a whole curve. The paper finds larger lags worse on text "
        "(Fig. 6), and no OOD trend on photos (Fig. 4)."
    )
    if (counts := tally([one.effect for one in shown])).tested:
        note += f" Here {wording.against_chance(counts)}."
    return Chart("Does the lag matter?", note, [MEASURED], panels)


def _draw(curve: Sequence[Comparison], limits: tuple[float, float], axes: Axes) -> None:
    lags = [one.series.lag or 1 for one in curve]
    metric = naming.METRICS[curve[0].series.setup.task]
    axes.set(xscale="log", ylim=limits, xlabel="Lag, in steps", ylabel=f"ALO − baseline, {metric}")
    labelled = lags[:: len(lags) // 8 + 1]
    axes.set_xticks(labelled, [str(lag) for lag in labelled])
    axes.minorticks_off()
    axes.axhline(0, color=BASELINE, linewidth=1.5)
    means = [one.effect.mean for one in curve]
    axes.plot(lags, means, color=MUTED, linewidth=1)
    for lag, one in zip(lags, curve, strict=True):
        if one.effect.interval:
            axes.vlines(lag, *one.effect.interval, color=MEASURED.colour, linewidth=2.2)
    axes.plot(lags, means, **MEASURED.style)
