"""The small networks that learn the generated worlds in seconds."""

from typing import Any

from alo.settings import PIXELS

_SHARED: dict[str, Any] = {"train_split": "world", "steps": 300, "device": "cpu", "threads": 1}

WORLD_PRESETS: dict[str, dict[str, Any]] = {
    "world-text": _SHARED | {"task": "text", "rate": 3e-3},
    "world-image": _SHARED | {"task": "image", "trunk": PIXELS, "timing": "late", "rate": 3e-3},
}

# Plain SGD needs a far higher rate than Adam.
SGD_RATES = {"text": 0.3, "image": 0.3}
