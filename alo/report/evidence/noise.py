"""The seed noise of a model's pair, in one sentence, so that no one example passes for proof."""

from collections.abc import Mapping
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

from alo import naming
from alo.arms import ALO
from alo.experiments.evidence.reading import shipped_results
from alo.experiments.evidence.results import ID, MAIN, OOD, Results, Setup
from alo.experiments.evidence.statistics import paired_differences
from alo.report import wording
from alo.settings import Settings
from alo.tasks import TASKS

_SIZES = ("epochs", "adapted_layers", "lora_rank", "width")


def seed_noise(manifest: Mapping[str, Any]) -> str | None:
    """What the shipped sweep found for a shipped model's set-up, or None if it did not run it.

    A baseline is told how far its score moves with the seed alone, and an ALO model how far
    it was from its twin, seed by seed. A user's own model has other data or settings, so it is
    told nothing.
    """
    results = shipped_results()
    if results is None:
        return None
    pair = str(manifest.get("name", "")).removesuffix("-alo")
    sentence = _sentence(results, pair, bool(manifest.get("alo")))
    if sentence and _is_smaller(_swept_settings().get(pair), manifest):
        return f"{sentence} Those runs were smaller than this one."
    return sentence


@cache
def _swept_settings() -> dict[str, Settings]:
    from alo.experiments.sweep.grid import find_grid, read_grid

    cells = read_grid(find_grid("evidence"))
    return {_shipped_name(cell.settings): cell.settings for cell in cells if cell.study == MAIN}


def _is_smaller(swept: Settings | None, manifest: Mapping[str, Any]) -> bool:
    if swept is None or "settings" not in manifest:
        return False
    own = manifest["settings"]
    return (
        0 < swept.limit < manifest["data"]["count"]
        or 0 < swept.steps * swept.batch < manifest["steps"] * own["batch"]
        or any(getattr(swept, one) < own[one] for one in _SIZES)
    )


def _shipped_name(setup: Setup | Settings) -> str:
    backbone = f"{setup.backbone}-" * TASKS[setup.task].has_backbone
    return f"{setup.task}-{backbone}{setup.method}-{setup.train_split}"


@lru_cache(maxsize=256)
def _sentence(results: Results, pair: str, alo: bool) -> str | None:
    by_role = {
        one.role: one
        for one in results.study(MAIN)
        if one.arm == ALO and one.lag == 1 and _shipped_name(one.setup) == pair
    }
    # The OOD set of `natural` is GQA, which a model's own scores do not feature.
    role = OOD if OOD in by_role and not pair.endswith("-natural") else ID
    series = by_role.get(role)
    baseline = results.twin(series) if series else None
    if series is None or baseline is None:
        return None
    differences = paired_differences(series.scores, baseline.scores).values()
    if len(differences) < 2:
        return None
    measure = f"{naming.METRICS[series.setup.task]} on {wording.split_with_role(series)}"
    if alo:
        return (
            f"Over the sweep’s {len(differences)} seeds, ALO changed {measure} by "
            f"{wording.signed(min(differences), 1)} to {wording.signed(max(differences), 1)} "
            f"(mean {wording.signed(fmean(differences), 1)})."
        )
    scores = baseline.scores.values()
    return (
        f"Over the sweep’s {len(scores)} seeds, chance alone moved {measure} "
        f"between {min(scores):.1f} and {max(scores):.1f}."
    )
