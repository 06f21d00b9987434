"""The small networks that learn the generated worlds in seconds.

They were chosen on baselines alone, with other seeds than `benchmarks/worlds.py` uses.
"""

from typing import Any

from alo.settings import PIXELS

_SHARED: dict[str, Any] = {"train_split": "world", "device": "cpu", "threads": 1}

WORLD_PRESETS: dict[str, dict[str, Any]] = {
    "world-text": _SHARED
    | {
        "task": "text",
        "bias": 1.0,  # as in the paper, which trains on first-sentence answers alone
        "steps": 150,
        "batch": 24,
        "rate": 1e-2,
        "layers": 1,
        "width": 32,
    },
    "world-image": _SHARED
    | {
        "task": "image",
        "trunk": PIXELS,
        "timing": "late",
        "bias": 0.95,
        "steps": 240,
        "batch": 128,
        "rate": 3e-3,
        "schedule": "constant",
        "standardise": True,
        "word_width": 128,
        "gru_width": 32,
        "branch_width": 256,
    },
}

# Plain SGD needs a far higher rate than Adam.
SGD_RATES = {"text": 0.3, "image": 0.3}
# The method that wins back the most in each world.
DEBIASING = {"text": "learned-mixin", "image": "cf"}
