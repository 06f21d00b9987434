"""ALO minus baseline as the lag grows (the paper's Figs 4 and 6)."""

from alo import naming
from alo.experiments.evidence.effects import lag_effects
from alo.experiments.evidence.results import TASKS, Results
from alo.experiments.evidence.statistics import tally
from alo.report import wording
from alo.report.evidence.chart import MEASURED, Chart, grouped
from alo.report.evidence.curves import Curve, curve_panel, limits_of


def lag_chart(results: Results) -> Chart:
    panels, shown = [], []
    for task in TASKS:
        effects = lag_effects(results, task)
        model = wording.namer([one.baseline for one in effects])
        groups = grouped(effects, lambda one: (one.baseline, one.series.variant))
        curves: list[Curve] = [(MEASURED, {c.series.lag or 1: c.effect for c in g}) for g in groups]
        measure = f"ALO − baseline, {naming.METRICS[task]}"
        for group, curve in zip(groups, curves, strict=True):
            first = group[0].baseline
            role = naming.ROLES.get(first.role or "") or naming.split_name(first.test_split)
            title = f"{model(first)}{wording.trained_on(first, ', ')}: {role}"
            panels.append(curve_panel(title, "lag", measure, [curve], limits_of(curves)))
        shown += effects
    note = (
        "The lag is how many steps apart the two losses in γ are. All lags share one baseline, the "
        "blue line, so its luck moves a whole curve. The paper finds larger lags worse on text "
        "(Fig. 6), and no OOD trend on photos (Fig. 4)."
    )
    if (counts := tally([one.effect for one in shown])).tested:
        note += f" Here {wording.against_chance(counts)}."
    return Chart("Does the lag matter?", note, [MEASURED], panels)
