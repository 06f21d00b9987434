"""The tables: the numbers behind each figure, our scores, and the paper's."""

from collections.abc import Callable, Sequence
from functools import partial

from alo import naming
from alo.arms import ALO
from alo.experiments.evidence.debiasing import biases, prior_rows
from alo.experiments.evidence.effects import (
    Comparison,
    alo_effects,
    alo_over_control,
    control_effects,
    headline,
    id_and_ood,
    lag_effects,
    mean_effects,
)
from alo.experiments.evidence.results import (
    CLIPPING,
    MAIN,
    REFERENCE,
    TASKS,
    Results,
    Series,
    run_order,
)
from alo.experiments.evidence.statistics import Estimate, holm_signs
from alo.naming import name
from alo.report import wording
from alo.report.evidence import paper
from alo.report.sheets import Cell, Column, Sheet

_MODEL = (Column("Task"), Column("Trained on"), Column("Model"))
DIFFERENCE = tuple(Column(one, 2, True) for one in ("Difference", "95% from", "95% to"))
PAIRED = "Means over paired seeds, in points, with Student’s 95% interval for the difference."


def effect_table(results: Results, every_test: bool = False) -> Sheet:
    by_task = [alo_effects(results, task) for task in TASKS]
    shown = [one for rows in by_task for one in (rows if every_test else headline(rows))]
    signs = holm_signs([one.effect for one in shown])
    rows = []
    for one, cells, sign in zip(shown, _paired_rows(shown), signs, strict=True):
        cell = paper.nearest_in_paper(one.series)
        theirs = [cell.baseline, cell.alo, cell.delta, cell.table] if cell else [None] * 4
        rows.append([*cells, "yes" if sign else "no", *theirs])
    columns = [
        *_paired_columns("ALO"),
        Column("Survives Holm"),
        Column("Paper’s baseline", 2, from_paper=True),
        Column("Paper’s ALO", 2, from_paper=True),
        Column("Paper’s difference", 2, True, from_paper=True),
        Column("Paper’s table", 0, from_paper=True),
    ]
    note = f"{PAIRED} The paper’s columns are one seed of larger models on its nearest data."
    return Sheet("ALO minus baseline", columns, rows, note)


def mean_table(results: Results) -> Sheet:
    means = mean_effects(results)
    rows: list[list[Cell]] = [
        [
            naming.TASKS[one.task],
            naming.ROLES.get(one.role or "", "held out"),
            one.setups,
            len(one.effect.differences),
            *difference_cells(one.effect),
            "yes" if sign else "no",
        ]
        for one, sign in zip(means, holm_signs([one.effect for one in means]), strict=True)
    ]
    columns = [Column("Task"), Column("Tests"), Column("Set-ups", 0), Column("Seeds", 0)]
    return Sheet(
        "Mean effects of ALO",
        [*columns, *DIFFERENCE, Column("Survives Holm")],
        rows,
        "Set-ups are averaged within each seed, and the interval is over seeds.",
    )


def control_table(results: Results) -> Sheet:
    shown = [one for task in TASKS for one in control_effects(results, task)]
    rows = []
    for one, cells in zip(shown, _paired_rows(shown), strict=True):
        margin = None if one.series.arm == ALO else alo_over_control(results, one.series)
        arm = wording.arm_name(one.series)
        rows.append(
            [*cells[:4], arm, *cells[4:], *difference_cells(margin.effect if margin else None)]
        )
    columns = _paired_columns("Score")
    margins = [Column(one, 2, True) for one in ("ALO’s margin", "Margin from", "Margin to")]
    note = f"{PAIRED} The margin is ALO minus the control."
    return Sheet(
        "ALO and its controls", [*columns[:4], Column("Arm"), *columns[4:], *margins], rows, note
    )


def lag_table(results: Results) -> Sheet:
    shown = [one for task in TASKS for one in lag_effects(results, task)]
    rows = [
        [*cells[:4], one.series.lag, *cells[4:], one.series.mean_gamma]
        for one, cells in zip(shown, _paired_rows(shown, by_baseline=True), strict=True)
    ]
    columns = _paired_columns("ALO")
    return Sheet(
        "ALO by lag",
        [*columns[:4], Column("Lag", 0), *columns[4:], Column("Mean γ", 3)],
        rows,
        PAIRED,
    )


def clipping_table(results: Results) -> Sheet:
    shown = [one for task in TASKS for one in headline(alo_effects(results, task, CLIPPING))]
    rows = [
        [
            *cells,
            one.series.mean_gamma,
            *(_percent(side.clipped_share) for side in (one.baseline, one.series)),
            *(side.grad_norm for side in (one.baseline, one.series)),
        ]
        for one, cells in zip(shown, _paired_rows(shown), strict=True)
    ]
    columns = [
        *_paired_columns("ALO"),
        Column("Mean γ", 3),
        *(Column(f"Steps clipped (%), {arm}", 1) for arm in ("baseline", "ALO")),
        *(Column(f"Gradient norm, {arm}", 3) for arm in ("baseline", "ALO")),
    ]
    note = f"{PAIRED} Norms are means over steps, before clipping."
    return Sheet("ALO with and without clipping", columns, rows, note)


def id_ood_table(results: Results) -> Sheet:
    pairs = id_and_ood(results)
    model = wording.namer([usual.series for usual, _ in pairs])
    rows = [
        [
            *_model_cells(pair[0].series, model),
            *(one.paired_mean(side) for one in pair for side in (one.baseline, one.series)),
        ]
        for pair in pairs
    ]
    scores = [Column(f"{role}, {arm}", 2) for role in ("ID", "OOD") for arm in ("baseline", "ALO")]
    return Sheet("ID and OOD scores", [*_MODEL, *scores], rows, "Means over paired seeds.")


def prior_table(results: Results) -> Sheet:
    shown = prior_rows(results)
    shares = {
        one.ood.series: one.flipped_share
        for bias in biases(results, "image")
        for one in bias.recoveries
    }
    model = wording.namer(shown)
    splits = _test_splits(results, shown)
    rows = [[model(one), *_means(results, one, splits), _percent(shares.get(one))] for one in shown]
    columns = [Column("Model"), *_score_columns(splits), Column("Gain from flipping (%)", 0)]
    note = (
        "Mean accuracy without ALO. The last column is the share of a method’s OOD gain that "
        "answering against the prior gives at the same ID cost."
    )
    return Sheet("Photo models beside two that never see the photo", columns, rows, note)


def score_table(results: Results, task: str) -> Sheet:
    """Our counterpart of the paper's tables: a row for each arm, and a column for each test."""
    series = [
        one for one in results.study(MAIN) + results.study(REFERENCE) if one.setup.task == task
    ]
    runs = {one.runs: one for one in series}.values()
    shown = sorted(runs, key=lambda one: (one.study == REFERENCE, run_order(one)))
    model = wording.namer(shown)
    splits = _test_splits(results, shown)
    rows = [
        [
            *_model_cells(one, model)[1:],
            wording.arm_name(one),
            len(one.scores),
            *_means(results, one, splits),
        ]
        for one in shown
    ]
    columns = [*_MODEL[1:], Column("Arm"), Column("Seeds", 0), *_score_columns(splits)]
    title = f"{naming.TASKS[task]}: mean {naming.METRICS[task]} over seeds"
    return Sheet(title, columns, rows)


def paper_table(number: int) -> Sheet:
    printed = [one for one in paper.paper_results() if one.table == number]
    heads = list(dict.fromkeys(one.heading for one in printed))
    models: dict[str, dict[str, paper.PaperResult]] = {}
    for one in printed:
        models.setdefault(one.model, {})[one.heading] = one
    rows: list[list[Cell]] = [
        [model, naming.ARMS[arm], *(getattr(cells[head], arm) for head in heads)]
        for model, cells in models.items()
        for arm in ("baseline", "alo")
    ]
    columns = [Column(f"Paper’s model (Table {number})"), Column("Arm")]
    doubts = [f"{one.model}, {one.heading}: {one.doubt}" for one in printed if one.doubt]
    return Sheet(
        f"The paper’s Table {number}: {paper.TABLES[number]}",
        [*columns, *(Column(head, 2, from_paper=True) for head in heads)],
        rows,
        " ".join([f"As printed in {paper.CITATION}. One seed a cell.", *doubts]),
    )


def scale_table() -> Sheet:
    columns = [Column("What"), Column("ALO Lab"), Column("The paper", from_paper=True)]
    note = "So compare the differences that ALO makes, not the scores."
    return Sheet("How our study is smaller than the paper’s", columns, paper.SCALE, note)


# By key: a label, and what makes the table from a sweep. The paper's need none.
SWEEP_TABLES: dict[str, tuple[str, Callable[[Results], Sheet]]] = {
    "text": ("Measured: text scores", partial(score_table, task="text")),
    "photos": ("Measured: photo scores", partial(score_table, task="image")),
    "means": ("Measured: mean effects", mean_table),
}
FIXED_TABLES: dict[str, tuple[str, Callable[[], Sheet]]] = {
    "scale": ("How our study is smaller", scale_table),
    **{
        f"paper-{number}": (f"Paper’s Table {number}: {title}", partial(paper_table, number))
        for number, title in paper.TABLES.items()
    },
}


def _paired_columns(score: str) -> list[Column]:
    counts = [Column("Questions", 0), Column("Seeds", 0)]
    scores = [Column("Baseline", 2), Column(score, 2)]
    return [*_MODEL, Column("Tested on"), *counts, *scores, *DIFFERENCE]


def _paired_rows(shown: Sequence[Comparison], by_baseline: bool = False) -> list[list[Cell]]:
    """`by_baseline` names each model after its baseline, which has no lag."""
    named = [one.baseline if by_baseline else one.series for one in shown]
    model = wording.namer(named)
    return [
        [
            *_model_cells(series, model),
            wording.split_with_role(one.series),
            one.series.count,
            len(one.effect.differences),
            one.paired_mean(one.baseline),
            one.paired_mean(one.series),
            *difference_cells(one.effect),
        ]
        for one, series in zip(shown, named, strict=True)
    ]


def _model_cells(series: Series, model: Callable[[Series], str]) -> list[Cell]:
    trained_on = name(naming.TRAIN_SPLITS, series.setup.train_split)
    return [naming.TASKS[series.setup.task], trained_on, model(series)]


def difference_cells(effect: Estimate | None) -> list[Cell]:
    return [effect.mean, *(effect.interval or (None, None))] if effect else [None] * 3


def _test_splits(results: Results, shown: Sequence[Series]) -> list[str]:
    return sorted({split for one in shown for split in results.tests(one)}, key=naming.split_order)


def _score_columns(splits: Sequence[str]) -> list[Column]:
    return [Column(wording.capitalised(naming.split_name(split)), 1) for split in splits]


def _means(results: Results, series: Series, splits: Sequence[str]) -> list[Cell]:
    tests = results.tests(series)
    return [tests[split].mean if split in tests else None for split in splits]


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share
