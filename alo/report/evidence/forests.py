"""Differences from the baseline, a row each: ALO's, the controls', and under clipping."""

from collections.abc import Callable, Sequence

from alo import naming
from alo.arms import ALO
from alo.experiments.evidence.effects import (
    Comparison,
    alo_effects,
    control_effects,
    headline,
    mean_effects,
)
from alo.experiments.evidence.results import CLIPPING, CONTROLS, ID, OOD, TASKS, Results, Series
from alo.experiments.evidence.statistics import Estimate, tally
from alo.report import wording
from alo.report.evidence.chart import (
    ARM_KEYS,
    MEAN,
    MEASURED,
    PAPER,
    Chart,
    Key,
    Panel,
    arm_key,
    grouped,
)
from alo.report.evidence.paper import ARXIV, nearest_in_paper
from alo.report.evidence.rows import Mark, Row, rows_panel, span

_Sections = dict[str, list[Row]]  # by a panel's title


def effect_chart(results: Results, every_test: bool = False) -> Chart:
    panels, shown = [], []
    for task in TASKS:
        effects = alo_effects(results, task)
        if every_test:
            groups = grouped(effects, lambda one: one.series.setup.train_split)
            titles = [_task(task) + wording.trained_on(group[0].series, ", ") for group in groups]
            sections = dict(zip(titles, map(_effect_rows, groups), strict=True))
        else:
            effects = headline(effects)
            sections = {title: _effect_rows(group) for title, group in _by_role(effects).items()}
            for mean in mean_effects(results, [task]):
                name = f"Mean of all {mean.setups}" + " with intervals" * bool(mean.left_out)
                row = effect_row(name, MEAN, mean.effect, strong=True)
                sections[_role_title(task, mean.role)].append(row)
        panels += _panels(task, sections, "ALO − baseline")
        shown += effects
    cells = [cell for one in shown if (cell := nearest_in_paper(one.series))]
    tables = sorted({cell.table for cell in cells})
    note = _against_chance(shown)
    if tables:
        note += (
            f" Diamonds are from the paper’s Table{'s' * (len(tables) > 1)} "
            f"{wording.listed([str(number) for number in tables])} ({ARXIV}): the same method, "
            "with a larger model, on its nearest data."
        )
    if doubts := sum(bool(cell.doubt) for cell in cells):
        note += f" {doubts} of them may be misprinted: see the notes under the paper’s tables."
    legend = [MEASURED, *[MEAN] * (not every_test), *[PAPER] * bool(tables)]
    title = "ALO minus baseline, on every test set" if every_test else "ALO minus baseline"
    return Chart(title, note, legend, panels)


def control_chart(results: Results) -> Chart:
    panels = []
    arms: dict[str, Key] = {}
    for task in TASKS:
        groups = _by_role(effects := control_effects(results, task))
        arms |= {one.series.arm: arm_key(one.series.arm) for one in effects}
        sections = {title: _control_rows(group) for title, group in groups.items()}
        panels += _panels(task, sections, "Arm − baseline")
    note = (
        "Bars are 95% intervals over paired seeds. One control holds γ at ALO’s mean, and one "
        "uses ALO’s own γ values in a random order. If they match ALO, then tying γ to the loss is "
        "not what matters. Adam cancels a constant γ, so under it that control is the baseline "
        "but for rounding."
    )
    title = "ALO beside its controls" if arms.keys() <= {ALO, *CONTROLS} else "Each rule’s effect"
    note = note if arms.keys() & set(CONTROLS) else "Bars are 95% intervals over paired seeds."
    return Chart(title, note, list(arms.values()), panels)


def clipping_chart(results: Results) -> Chart:
    panels, shown = [], []
    for task in TASKS:
        effects = headline(alo_effects(results, task, CLIPPING))
        sections = {
            title: _under_headings(group, _clipped_model, _clipping_row)
            for title, group in _by_role(effects).items()
        }
        panels += _panels(task, sections, "ALO − baseline")
        shown += effects
    for task in TASKS:
        runs = {one.series.setup: one for one in shown if one.series.setup.task == task}.values()
        logged = [one for one in runs if None not in (one.series.grad_norm, one.baseline.grad_norm)]
        if rows := _under_headings(logged, _clipped_model, _norm_row):
            title = f"{_task(task)}: gradients, and ALO’s clipped steps"
            panels.append(rows_panel(title, rows, "Mean norm before clipping", span(rows)))
    note = (
        "γ shrinks the gradient before it is clipped. Where it scales the whole loss, a clipped "
        "step is therefore the same with and without it, and Adam cancels its constant part. Only "
        f"unclipped SGD feels all of it. {_against_chance(shown)}"
    )
    legend = [ARM_KEYS["baseline"], ARM_KEYS[ALO]]
    return Chart("Does clipping erase ALO?", note, legend, panels)


def _effect_rows(effects: Sequence[Comparison]) -> list[Row]:
    model = wording.namer([one.series for one in effects])

    def heading(series: Series) -> str:
        tested = f"tested on {naming.split_name(series.test_split)}"
        return ", ".join(filter(None, [wording.trained_on(series), tested]))

    def row(one: Comparison) -> Row:
        cell = nearest_in_paper(one.series)
        paper = [Mark(PAPER, cell.delta)] if cell else []
        return effect_row(model(one.series), MEASURED, one.effect, *paper)

    return _under_headings(effects, heading, row)


def _control_rows(effects: Sequence[Comparison]) -> list[Row]:
    baselines = {one.series: one.baseline for one in effects}
    model = wording.namer(list(baselines.values()))
    return _under_headings(
        effects,
        lambda series: model(baselines[series]) + wording.trained_on(series, ", "),
        lambda one: effect_row(wording.arm_name(one.series), arm_key(one.series.arm), one.effect),
    )


def _clipped_model(series: Series) -> str:
    backbone = naming.name(naming.BACKBONES, series.setup.backbone)
    method = naming.name(naming.METHODS, series.setup.method)
    return f"{backbone} {method}".strip() + wording.trained_on(series, ", ")


def _clipping_row(one: Comparison) -> Row:
    return effect_row(wording.optimiser_name(one.series), ARM_KEYS[ALO], one.effect)


def _norm_row(one: Comparison) -> Row:
    marks = [Mark(ARM_KEYS[side.arm], side.grad_norm or 0) for side in (one.baseline, one.series)]
    share = one.series.clipped_share
    return Row(wording.optimiser_name(one.series), marks, "" if share is None else f"{share:.0%}")


def effect_row(label: str, key: Key, effect: Estimate, *others: Mark, strong: bool = False) -> Row:
    marks = [Mark(key, effect.mean, effect.interval), *others]
    return Row(label, marks, wording.signed(effect.mean), strong)


def _under_headings(
    effects: Sequence[Comparison],
    heading: Callable[[Series], str],
    row: Callable[[Comparison], Row],
) -> list[Row]:
    rows = []
    for group in grouped(effects, lambda one: heading(one.series)):
        rows += [Row(wording.capitalised(heading(group[0].series))), *map(row, group)]
    return rows


def _by_role(effects: Sequence[Comparison]) -> dict[str, list[Comparison]]:
    return {
        _role_title(group[0].series.setup.task, role): group
        for role in (OOD, ID, None)
        if (group := [one for one in effects if one.series.role == role])
    }


def _role_title(task: str, role: str | None) -> str:
    words = {OOD: "out of distribution (OOD)", ID: "in distribution (ID)", None: "held out"}
    return f"{_task(task)}, {words[role]}"


def _task(task: str) -> str:
    return naming.TASKS[task]


def _panels(task: str, sections: _Sections, difference: str) -> list[Panel]:
    """A task's panels share one scale."""
    limits = span(row for rows in sections.values() for row in rows)
    axis = f"{difference}, {naming.METRICS[task]} points"
    return [rows_panel(title, rows, axis, limits) for title, rows in sections.items()]


def _against_chance(effects: Sequence[Comparison]) -> str:
    counts = tally([one.effect for one in effects])
    return (
        f"{wording.against_chance(counts)}."
        if counts.tested
        else "One seed gives no interval, nor a tie."
    )
