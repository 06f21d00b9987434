"""The step on when ALO acts. Like the one before it, it follows the table."""

from alo.experiments.evidence.regimes import gamma_by_exceptions, regimes
from alo.experiments.evidence.results import Results
from alo.experiments.evidence.statistics import holm_signs
from alo.report.lesson.step import Effects, Frequency, Opening, Step


def regime_steps(results: Results) -> list[Step]:
    """None, for a table that has no curve against the bias."""
    found = regimes(results)
    if "bias" not in found.curves:
        return []
    curve = found.curves["bias"][0]
    largest = max(curve, key=lambda one: abs(one.effect.mean))
    gammas, bias = gamma_by_exceptions(largest.series), largest.series.cells["bias"]
    signs = holm_signs([one.effect for one in found.worlds])
    real = [one.effect for one in found.real]
    rows = {
        f"Bias {one.series.cells['bias']:g}": (one.effect, [*one.effect.differences.values()])
        for one in curve
    }
    step = Step(
        label="When ALO acts",
        title="Is there a place where it matters?",
        setting="An average can hide a lot. In a generated world we set the bias: how often the "
        "answer is put in sentence 1. The rarer the other answers, the more each has to teach.",
        terms={"Exception": "a training example that the shortcut gets wrong."},
        prompt="When exceptions are rare, the ALO twin’s OOD score is…",
        choices=("Clearly lower", "About the same", "Clearly higher"),
        outcome=1 + largest.effect.sign,
        figure=Effects(rows, "OOD score. Large dot: mean. Line: 95% interval. Small dots: seeds."),
        explanation=f"An exception makes the loss jump. At bias {bias:g}, γ averages "
        f"{gammas[1].mean:.2f} in a batch with one, and {gammas[0].mean:.2f} in a batch with none. "
        "So ALO damps the very steps that would unlearn the shortcut. On real data, "
        f"{sum(map(bool, holm_signs(real))) or 'none'} of {len(real)} tests found such an effect.",
        frequency=Frequency(
            (signs.count(-1), len(signs)),
            f"of our settings in both worlds show a clear loss, and {signs.count(1)} a gain.",
        ),
        source="Computed from assets/results_regimes.csv.",
        openings=[Opening("Open the map", "evidence"), Opening("Watch it in Train", "train")],
        claims={
            "γ is lower with an exception": gammas[1].mean < gammas[0].mean,
            "ALO keeps the shortcut": largest.effect.sign < 0,
        },
    )
    return [step]
