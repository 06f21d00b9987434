"""The last step. It is worked out from the sweep's table each time, whichever way that falls."""

from alo.evidence import wording
from alo.evidence.debiasing import biases
from alo.evidence.effects import alo_effects, headline, mean_effects
from alo.evidence.paper import paper_summary
from alo.evidence.results import TASKS, Results
from alo.evidence.statistics import tally
from alo.evidence.verdict import verdict
from alo.lesson.step import Effects, Frequency, Opening, Step

CHOICES = {
    "helps": "It raises some mean scores",
    "hurts": "It lowers some mean scores",
    "mixed": "It raises some and lowers others",
    "unclear": "No mean change stands out from the noise",
}


def evidence_step(results: Results) -> Step:
    found, means = verdict(results), mean_effects(results)
    effects = [one for task in TASKS for one in headline(alo_effects(results, task))]
    pairs = {(one.series.setup, seed) for one in effects for seed in one.effect.differences}
    setups, seeds = (len({pair[side] for pair in pairs}) for side in (0, 1))
    rows = {
        f"{wording.TASKS[mean.task]}, {wording.ROLES.get(mean.role or '', 'test')}": mean.effect
        for mean in means
    }
    counts = tally([one.effect for one in effects])
    frequency = Frequency(
        counts.above + counts.below,
        counts.tested,
        f"of single set-ups’ intervals exclude zero: {counts.above} for ALO and {counts.below} "
        "against. Chance alone would give 5%.",
    )
    return Step(
        label="The evidence",
        title="So does ALO help?",
        setting=f"We trained {wording.counted(len(pairs), 'pair')} of twins, in "
        f"{wording.counted(setups, 'set-up')} with {wording.counted(seeds, 'seed')}, and took "
        "ALO’s score minus the baseline’s in each.",
        terms={
            "Seed": "it fixes a run’s luck. Scores vary by seed: that is noise.",
            "95% interval": "the mean changes that fit our runs.",
        },
        prompt="What does ALO do on average?",
        choices=list(CHOICES.values()),
        outcome=list(CHOICES).index("unclear" if found.outcome == "untested" else found.outcome),
        exhibit=Effects(rows),
        explanation=f"{found.headline} {_scale(results)}Larger models may differ.",
        frequency=frequency if counts.tested else None,
        source=f"Computed from assets/results.csv. {paper_summary()}",
        openings=[Opening("Open the evidence", "evidence")],
    )


def _scale(results: Results) -> str:
    gaps = [
        f"{found[0].gap:.0f} points on {wording.TASKS[task].lower()}"
        for task in TASKS
        if (found := biases(results, task))
    ]
    return f"For scale, the gap from ID to OOD is {wording.listed(gaps)}. " if gaps else ""
