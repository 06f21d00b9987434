"""The seed noise of a model's pair, in one sentence, so that no one example passes for proof."""

from collections.abc import Mapping
from functools import lru_cache
from statistics import fmean
from typing import Any

from alo.evidence import wording
from alo.evidence.reading import shipped_results
from alo.evidence.results import ALO, ID, MAIN, OOD, Results
from alo.evidence.statistics import paired_differences


def seed_noise(manifest: Mapping[str, Any]) -> str | None:
    """What the shipped sweep found for this model's set-up, or None if it did not run it.

    A baseline is told how far its score moves with the seed alone, and an ALO model how far
    it was from its twin, seed by seed.
    """
    results = shipped_results()
    if results is None:
        return None
    setup = tuple(manifest.get(key) for key in ("task", "backbone", "method", "train_split"))
    return _sentence(results, setup, bool(manifest.get("alo")))


@lru_cache(maxsize=256)
def _sentence(results: Results, setup: tuple, alo: bool) -> str | None:
    by_role = {
        one.role: one for one in results.study(MAIN) if one.arm == ALO and one.setup[:4] == setup
    }
    # The OOD set of `natural` is GQA, which a model's own scores do not feature.
    role = OOD if OOD in by_role and setup[3] != "natural" else ID
    series = by_role.get(role)
    baseline = results.twin(series) if series else None
    if series is None or baseline is None:
        return None
    differences = paired_differences(series.scores, baseline.scores).values()
    if len(differences) < 2:
        return None
    measure = f"{wording.ROLES[role]} {wording.METRICS[series.setup.task]}"
    if alo:
        return (
            f"Over {len(differences)} seeds, ALO changed {measure} by "
            f"{wording.signed(min(differences), 1)} to {wording.signed(max(differences), 1)} "
            f"(mean {wording.signed(fmean(differences), 1)})."
        )
    scores = baseline.scores.values()
    return (
        f"Over {len(scores)} seeds, chance alone moved {measure} "
        f"between {min(scores):.1f} and {max(scores):.1f}."
    )
