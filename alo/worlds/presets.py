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
        "bias": 0.99,
        "steps": 200,
        "batch": 96,
        "rate": 1.5e-3,
        "schedule": "constant",
        "word_width": 128,
        "gru_width": 48,
        "scorer_width": 1,  # a wider one soon ignores the word that names the shape
        "width": 160,
        "classifier_width": 128,
        "branch_width": 128,
    },
}

# Plain SGD needs a far higher rate than Adam and, to learn where to look, far more steps.
SGD: dict[str, dict[str, Any]] = {"text": {"rate": 0.5}, "image": {"rate": 0.35, "steps": 1000}}
# The method that each world is measured with.
DEBIASING = {"text": "learned-mixin", "image": "bias-product"}
