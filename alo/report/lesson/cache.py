"""`assets/lesson.json`: all that the lesson says about the checkpoints."""

import json
from pathlib import Path
from typing import Any

from alo.errors import UserError
from alo.storage import shipped_folder, write_json

FORMAT_VERSION = 1
COMMAND = "alo lesson --measure data"

Measured = dict[str, Any]


def cache_path() -> Path:
    return shipped_folder("assets") / "lesson.json"


def read_measured() -> Measured:
    try:
        measured = json.loads(cache_path().read_bytes())
    except (OSError, ValueError):
        raise UserError(f"assets/lesson.json is missing or damaged. Run `{COMMAND}`.") from None
    if not isinstance(measured, dict) or measured.get("format_version") != FORMAT_VERSION:
        raise UserError(f"assets/lesson.json has another format version. Run `{COMMAND}`.")
    return measured


def refresh(data: Path) -> None:
    """Measure everything again. `data` holds the held-out files, as for the shipped grids."""
    if cache_path().parent.parent.name == "_shipped":
        raise UserError("Measuring rewrites assets/lesson.json. Run it in a clone of ALO Lab.")
    from alo.report.lesson.held_out import count_effects, read_samples

    samples = read_samples(data)
    measured = measure_checkpoints() | {"held_out": count_effects(samples, data)}
    write_json(cache_path(), measured)


def measure_checkpoints() -> Measured:
    """The part that needs no data set, so a test can repeat it."""
    from alo.report.lesson.cases import pick_cases
    from alo.report.lesson.facts import gamma_facts, model_facts

    return {
        "format_version": FORMAT_VERSION,
        "command": COMMAND,
        "models": model_facts(),
        "gamma": gamma_facts(),
        "cases": pick_cases(),
    }
