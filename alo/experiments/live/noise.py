"""Seed noise in the generated worlds, as `benchmarks/worlds.py` measured it."""

import functools
import json
from typing import Any

from alo.settings import Settings
from alo.storage import shipped_folder

FORMAT_VERSION = 1
MEASURED = shipped_folder("assets") / "worlds.json"
_NO_EFFECT_ON_A_BASELINE = ("seed", "lag", "cap", "timing")


def recipe(settings: Settings) -> dict[str, Any]:
    """Equal for baselines that differ by their seed alone."""
    usual = Settings().to_dict()
    return {
        name: value
        for name, value in settings.to_dict().items()
        if value != usual[name] and name not in _NO_EFFECT_ON_A_BASELINE
    }


def seed_scores(settings: Settings, role: str) -> list[float]:
    """This baseline's `id` or `ood` score with each seed, or nothing if it was not measured."""
    wanted = recipe(settings)
    return next((row[role] for row in measured() if row["recipe"] == wanted), [])


@functools.cache
def measured() -> list[dict[str, Any]]:
    return json.loads(MEASURED.read_bytes())["baselines"]
