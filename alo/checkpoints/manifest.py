"""The one check of a manifest, whether it is ours, a user's or a visitor's."""

import math
from typing import Any

from alo.errors import UserError
from alo.features.tokens import SPECIAL_WORDS
from alo.settings import FROM_SCRATCH, Settings

FORMAT_VERSION = 1


def _number(low: float, high: float = math.inf) -> Any:
    return lambda value: type(value) in (int, float) and low <= value <= high and value < math.inf


_SCORE = {"count": int, "score": _number(0)}
# A type or a test; [for each item]; {str: for each value}; or {key: for its value}. ? is optional.
_LAYOUT = {
    **dict.fromkeys(("name", "task", "method", "train_split", "device", "trunk"), str),
    "backbone": lambda value: isinstance(value, str | None),
    "alo": bool,
    "settings": dict,
    "trunk_fingerprints": dict,
    "plugins?": [{"registers": str, "name": str, "hash": str}],
    "mean_gamma?": _number(0),
    "clipped_share?": _number(0, 1),
    "metrics": {str: _SCORE | {"name?": str, "slices?": {str: _SCORE}}},
    "data": {"count?": int},
    "priors": {
        "sentences?": [_number(0, 1)],
        "question_types?": {str: {str: _number(1)}},
        "question_counts?": {str: _number(1)},
    },
    "shape": {"vocabulary": [str], "answers": [str], "region_width": int, "phrase_width?": int},
}


def check_manifest(manifest: Any, name: str) -> None:
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        raise UserError(
            f"{name} has format version {version}, newer than this release's {FORMAT_VERSION}. "
            "Upgrade ALO Lab."
        )
    wrong = _wrong(manifest, _LAYOUT) if type(version) is int else ["format_version"]
    if field := ".".join(wrong or []) or _contradicted(manifest):
        raise UserError(
            f"The manifest.json of {name} is damaged: {field!r} is missing or wrong. "
            "Copy the run folder again."
        )


def _wrong(value: Any, layout: Any) -> list[str] | None:
    """The keys that lead to the first wrong value, or None."""
    if not isinstance(layout, list | dict):
        return None if (type(value) is layout if type(layout) is type else layout(value)) else []
    if isinstance(layout, list) and isinstance(value, list):
        parts = [(str(index), item, layout[0]) for index, item in enumerate(value)]
    elif not isinstance(layout, dict) or not isinstance(value, dict):
        return []
    elif str in layout:
        parts = [(key, item, layout[str]) for key, item in value.items()]
    else:
        keys = [key for key in layout if key[-1] != "?" or key[:-1] in value]
        parts = [(key.rstrip("?"), value.get(key.rstrip("?"), ...), layout[key]) for key in keys]
    for key, item, own in parts:
        if (inner := _wrong(item, own)) is not None:
            return [key, *inner]
    return None


def _contradicted(manifest: dict[str, Any]) -> str:
    priors, spec = manifest["priors"], manifest["shape"]
    task, trunk, question_trunk = (
        manifest["settings"].get(name, getattr(Settings, name))
        for name in ("task", "trunk", "question_trunk")
    )
    width, phrase_width = spec["region_width"], spec.get("phrase_width", 0)
    own_words = (trunk if task == "text" else question_trunk) == FROM_SCRATCH
    agree = {
        "task": manifest["task"] == task,
        "priors": priors.get("question_types", {}).keys()
        == priors.get("question_counts", {}).keys(),
        "shape": (phrase_width == 0 or 0 < phrase_width < width - 1)
        and (task == "text" or (spec["answers"] and width > 0 and trunk != FROM_SCRATCH))
        and (not own_words or tuple(spec["vocabulary"][:4]) == SPECIAL_WORDS),
    }
    return next((field for field, holds in agree.items() if not holds), "")
