"""Each arm against its baseline, and the mean effects that the verdict rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from alo.arms import ALO, BASELINE, TWINS
from alo.experiments.evidence.results import (
    ID,
    LAG,
    MAIN,
    OOD,
    REFERENCE,
    TASKS,
    Results,
    Series,
    display_order,
)
from alo.experiments.evidence.statistics import (
    Estimate,
    estimate,
    holm_signs,
    paired_differences,
    pool,
    poolable,
)


@dataclass(frozen=True)
class Comparison:
    """`series` minus `baseline`, seed by seed."""

    series: Series
    baseline: Series
    effect: Estimate

    def paired_mean(self, side: Series) -> float:
        """A side's mean over the paired seeds alone, so that the two differ by the effect."""
        seeds = self.effect.differences
        return sum(side.scores[seed] for seed in seeds) / len(seeds)


@dataclass(frozen=True)
class MeanEffect:
    """ALO minus baseline over a task's set-ups, on their ID or their OOD test sets."""

    task: str
    role: str | None
    setups: int
    effect: Estimate
    left_out: int = 0  # set-ups with one seed, beside others that have an interval


def compare(series: Series, baseline: Series | None) -> Comparison | None:
    """None if there is no baseline, or no seed in common."""
    if baseline is None:
        return None
    differences = paired_differences(series.scores, baseline.scores)
    return Comparison(series, baseline, estimate(differences)) if differences else None


def comparisons(results: Results, series: Iterable[Series]) -> list[Comparison]:
    """Each series that has a baseline against it, in display order."""
    ordered = sorted(series, key=display_order)
    return [found for one in ordered if (found := compare(one, results.twin(one)))]


def alo_effects(results: Results, task: str, study: str = MAIN) -> list[Comparison]:
    """ALO against its baseline on every test set."""
    chosen = (one for one in results.study(study) if one.arm == ALO and one.setup.task == task)
    return comparisons(results, chosen)


def headline(effects: Sequence[Comparison]) -> list[Comparison]:
    """The ID and OOD rows, which share no question. All rows, if the table names neither."""
    return [one for one in effects if one.series.role] or list(effects)


def mean_effects(results: Results, tasks: Sequence[str] = TASKS) -> list[MeanEffect]:
    means = []
    for task in tasks:
        rows = headline(alo_effects(results, task))
        for role in (OOD, ID, None):
            effects = [one.effect for one in rows if one.series.role == role]
            if pooled := pool(effects):
                used = len(poolable(effects))
                means.append(MeanEffect(task, role, used, pooled, len(effects) - used))
    return means


def control_effects(results: Results, task: str) -> list[Comparison]:
    """Every arm against the baseline, for the set-ups that have a control or a plug-in's rule."""
    main = [one for one in results.study(MAIN) if one.setup.task == task]
    controlled = {one.setup for one in main if one.arm not in TWINS}
    chosen = (one for one in main if one.setup in controlled and one.arm != BASELINE)
    return headline(comparisons(results, chosen))


def alo_over_control(results: Results, control: Series) -> Comparison | None:
    alo = results.twin(control, ALO)
    return compare(alo, control) if alo else None


def lag_effects(results: Results, task: str) -> list[Comparison]:
    """ALO against the baseline at each lag, for the set-ups that were run at several."""
    by_lag = {
        ((one.setup, one.variant), one.test_split, one.lag): one
        for one in results.study(LAG) + results.study(MAIN)
        if one.arm == ALO and one.setup.task == task and one.lag
    }
    lags: dict[tuple, int] = {}
    for setup, test_split, _ in by_lag:
        lags[setup, test_split] = lags.get((setup, test_split), 0) + 1
    chosen = (one for one in by_lag.values() if lags[(one.setup, one.variant), one.test_split] > 1)
    return headline(comparisons(results, chosen))


def id_and_ood(results: Results) -> list[tuple[Comparison, Comparison]]:
    """ALO against its baseline on the ID and the OOD test set, for the set-ups that have both."""
    effects = {one.series: one for task in TASKS for one in alo_effects(results, task)}
    return [
        (effects[usual], one)
        for series, one in effects.items()
        if series.role == OOD and (usual := results.in_role(series, ID)) and usual in effects
    ]


def unpaired(results: Results, series: Iterable[Series]) -> list[Series]:
    """Of these, the runs that share no seed with a twin. One series stands for all their tests."""
    pairs = comparisons(results, (one for one in results.series if one.arm != BASELINE))
    paired = {side.runs for one in pairs for side in (one.series, one.baseline)}
    lone = {one.runs: one for one in series if one.runs not in paired and one.study != REFERENCE}
    return list(lone.values())


def records(results: Results, series: Iterable[Series]) -> list[dict[str, Any]]:
    """What `alo results` lists. A baseline is its own twin: its delta is 0."""
    ordered = sorted(series, key=display_order)
    return [record(one, compare(one, results.twin(one))) for one in ordered]


def record(one: Series, found: Comparison | None) -> dict[str, Any]:
    interval = found.effect.interval if found else None
    seeds = sorted(one.scores)
    return {
        **one.cells,
        "lag": one.lag,
        "count": one.count,
        "seeds": seeds,
        "scores": [one.scores[seed] for seed in seeds],
        "delta": found.effect.mean if found else None,
        "interval": list(interval) if interval else None,
        "mean_gamma": one.mean_gamma,
        "clipped_share": one.clipped_share,
        "grad_norm": one.grad_norm,
    }


def outcome(means: Sequence[MeanEffect]) -> str:
    """A claim needs a mean effect that survives correction for the other mean effects."""
    if not any(mean.effect.interval for mean in means):
        return "untested"
    signs = set(holm_signs([mean.effect for mean in means]))
    return ("unclear", "helps", "hurts", "mixed")[(1 in signs) + 2 * (-1 in signs)]
