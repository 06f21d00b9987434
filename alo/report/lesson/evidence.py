"""The last step. It is worked out from the sweep's table each time, whichever way that falls."""

from collections.abc import Sequence

from alo import naming
from alo.experiments.evidence.debiasing import biases
from alo.experiments.evidence.effects import Comparison, alo_effects, headline, mean_effects
from alo.experiments.evidence.results import TASKS, Results
from alo.experiments.evidence.statistics import tally
from alo.report import wording
from alo.report.evidence.paper import paper_summary
from alo.report.evidence.verdict import verdict
from alo.report.lesson.step import Effects, Frequency, Opening, Step

CHOICES = {
    "helps": "It clearly raises some scores",
    "hurts": "It clearly lowers some scores",
    "mixed": "It raises some and lowers others",
    "unclear": "These runs cannot tell it from noise",
}


def evidence_step(results: Results) -> Step:
    found = verdict(results)
    is_tested = found.outcome != "untested"
    effects = [one for task in TASKS for one in headline(alo_effects(results, task))]
    pairs = {(one.series.setup, seed) for one in effects for seed in one.effect.differences}
    setups, seeds = (len({pair[side] for pair in pairs}) for side in (0, 1))
    terms = {"Seed": "it fixes a run’s luck. Scores vary by seed: that is noise."}
    if is_tested:
        terms["95% interval"] = "the mean changes that fit our runs."
    finding = found.headline if is_tested else _too_few_seeds(effects)
    return Step(
        label="The evidence",
        title="So does ALO help?",
        setting=f"We trained {wording.counted(len(pairs), 'pair')} of twins, in "
        f"{wording.counted(setups, 'set-up')} with {wording.counted(seeds, 'seed')}, and took "
        "ALO’s score minus the baseline’s in each.",
        terms=terms,
        prompt="What does ALO do on average?",
        choices=list(CHOICES.values()),
        outcome=list(CHOICES).index(found.outcome if is_tested else "unclear"),
        figure=_figure(results, effects, is_tested),
        explanation=f"{finding} {_scale(results)}Larger models may differ.",
        frequency=_against_chance(effects) if is_tested else _against_a_coin(effects),
        source=f"Computed from assets/results.csv. {paper_summary()}",
        openings=[Opening("Open the evidence", "evidence")],
    )


def _figure(results: Results, effects: Sequence[Comparison], is_tested: bool) -> Effects:
    rows = {}
    for mean in mean_effects(results):
        label = f"{naming.TASKS[mean.task]}, {naming.ROLES.get(mean.role or '', 'test')}"
        by_setup = [
            one.effect.mean
            for one in effects
            if (one.series.setup.task, one.series.role) == (mean.task, mean.role)
        ]
        rows[label] = mean.effect, list(mean.effect.differences.values()) if is_tested else by_setup
    dots = "Line: its 95% interval. Small dots: seeds." if is_tested else "Small dots: the pairs."
    return Effects(rows, f"Large dot: mean. {dots}")


def _too_few_seeds(effects: Sequence[Comparison]) -> str:
    largest = max((abs(one.effect.mean) for one in effects), default=0)
    return (
        f"The largest change is {largest:.1f} points, and it would take more seeds to tell ALO "
        "from luck."
    )


def _against_chance(effects: Sequence[Comparison]) -> Frequency:
    counts = tally([one.effect for one in effects])
    return Frequency(
        (counts.above + counts.below, counts.tested),
        f"of single set-ups’ intervals exclude zero: {counts.above} for ALO and {counts.below} "
        "against. Chance alone would give 5%.",
    )


def _against_a_coin(effects: Sequence[Comparison]) -> Frequency:
    return Frequency(
        (sum(one.effect.mean > 0 for one in effects), len(effects)),
        "of these scores are higher with ALO. With no effect at all, about half would be.",
    )


def _scale(results: Results) -> str:
    gaps = [
        f"{found[0].gap:.1f} points on {naming.TASKS[task].lower()}"
        for task in TASKS
        if (found := biases(results, task))
    ]
    why = "in these runs, whose readers saw far fewer questions than step 3’s"
    return f"For scale, the gap from ID to OOD is {wording.listed(gaps)} {why}. " if gaps else ""
