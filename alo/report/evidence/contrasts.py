"""Any comparison as a table, and as curves against a setting."""

from collections.abc import Callable, Sequence

from alo import naming
from alo.errors import UserError
from alo.experiments.evidence.contrasts import Contrast, Point, columns
from alo.experiments.evidence.results import Series
from alo.experiments.evidence.statistics import tally
from alo.report import wording
from alo.report.evidence.chart import MEASURED, Chart, Key, arm_key, grouped
from alo.report.evidence.curves import Curve, curve_panel, limits_of
from alo.report.evidence.forests import effect_row
from alo.report.evidence.rows import rows_panel, span
from alo.report.evidence.tables import DIFFERENCE, difference_cells
from alo.report.sheets import Cell, Column, Sheet


def contrast_table(found: Contrast) -> Sheet:
    """Its rows name the set-up by the columns in which they differ."""
    values = columns(point.series for point in found.points)
    named = [k for k, own in values.items() if own[1:] or k in ("task", "test_split", found.by)]
    rows = []
    for point in found.points:
        pair = point.found
        means: list[Cell] = [None, point.series.mean]
        if pair:
            means = [pair.paired_mean(one) for one in (pair.baseline, pair.series)]
        cells: list[Cell] = [point.series.cells.get(column) for column in named]
        cells += [
            len(pair.effect.differences) if pair else 0,
            *means,
        ]
        rows.append([*cells, *difference_cells(pair.effect if pair else None)])
    heads = [*map(Column, named), Column("Seeds", 0), *(Column(one, 2) for one in _sides(found))]
    return Sheet(_title(found), [*heads, *DIFFERENCE], rows, _note(found))


def contrast_chart(found: Contrast) -> Chart:
    colour = arm_key(str(found.b)).colour if found.column == "arm" else MEASURED.colour
    key = Key("Mean over paired seeds, with its 95% interval", colour)
    # Headline test sets stand for the others, which overlap them.
    curves = [one for one in found.curves if one[0].series.role] or found.curves
    curves = [one for one in curves if any(point.found for point in one)]
    if not curves:
        raise UserError("Nothing is paired: no two of these runs share a seed and a set-up.")
    label = _labeller(curves, found.by, *found.tied)
    panels = []
    for own in grouped(curves, lambda curve: wording.data_name(curve[0].series)):
        task = own[0][0].series.setup.task
        measure = f"Difference, {naming.METRICS[task]} points"
        if not found.by:
            rows = [effect_row(label(p.series), key, p.found.effect) for (p,) in own if p.found]
            panels.append(
                rows_panel(wording.data_name(own[0][0].series), rows, measure, span(rows))
            )
            continue
        drawn: list[Curve] = [
            (key, {p.series.cells[found.by]: p.found.effect for p in one if p.found}) for one in own
        ]
        for one, curve in zip(own, drawn, strict=True):
            title = f"{wording.data_name(one[0].series)}: {label(one[0].series)}"
            panels.append(curve_panel(title, found.by, measure, [curve], limits_of(drawn)))
    others = " The table has the other test sets." * any(not p.series.role for p in found.points)
    lone = {point.series.runs: point.series for point in found.points if not point.found}
    note = _note(found) + wording.without_twin(list(lone.values()))
    return Chart(
        _title(found), note + others * any(c[0].series.role for c in curves), [key], panels
    )


def _labeller(curves: Sequence[Sequence[Point]], *unsaid: str) -> Callable[[Series], str]:
    """By the columns that tell a task's curves apart."""
    differing = {
        wording.data_name(own[0]): [
            k for k, values in columns(own).items() if values[1:] and k not in unsaid
        ]
        for own in grouped((curve[0].series for curve in curves), wording.data_name)
    }

    def label(series: Series) -> str:
        names = [name for name in differing[wording.data_name(series)] if name != "test_split"]
        parts = [wording.setting(name, series) for name in names]
        return ", ".join(filter(None, [wording.split_with_role(series), *parts]))

    return label


def _sides(found: Contrast) -> list[str]:
    before = "" if found.column in ("arm", "method") else f"{found.column.replace('_', ' ')} "
    return [before + wording.value_name(found.column, value) for value in (found.a, found.b)]


def _title(found: Contrast) -> str:
    first, second = _sides(found)
    along = f", by {found.by.replace('_', ' ')}" * bool(found.by)
    return wording.capitalised(f"{second} minus {first}{along}")


def _note(found: Contrast) -> str:
    note = "Paired by seed, with Student’s 95% intervals."
    if (counts := tally([one.found.effect for one in found.points if one.found])).tested:
        note += f" {wording.against_chance(counts)}."
    if found.tied:
        note += f" Along with it, {wording.listed(found.tied)} changed too."
    if found.left_out:
        note += f" Left out: {wording.counted(found.left_out, 'row')} with one {found.by} or none."
    return note
