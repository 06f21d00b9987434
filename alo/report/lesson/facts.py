"""What the lesson takes from the checkpoints' manifests and step records."""

import hashlib
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from alo.checkpoints.catalog import STEPS, WEIGHTS, find_model, read_manifest
from alo.checkpoints.steps import read_steps
from alo.data.question_types import question_type
from alo.report.lesson import ALO_READER, PHOTO_MODELS, READERS

_BEFORE, _AFTER = 9, 6  # steps drawn around the one that is asked about


def model_facts() -> dict[str, Any]:
    """Held-out scores, and a digest that ties the held-out counts to these very weights."""
    facts = {}
    for name in (*PHOTO_MODELS, *READERS):
        metrics = read_manifest(name)["metrics"]
        digest = hashlib.sha256((find_model(name) / WEIGHTS).read_bytes()).hexdigest()
        facts[name] = {"weights": digest} | {role: _scores(metrics[role]) for role in ("id", "ood")}
    return facts


def gamma_facts() -> dict[str, Any]:
    """A stretch of real training, around the step with the median γ of those below the cap."""
    manifest = read_manifest(ALO_READER)
    records = read_steps(find_model(ALO_READER) / STEPS)
    cap = manifest["settings"]["cap"]
    damped = sorted((one for one in records if one.gamma < cap - 1e-6), key=lambda one: one.gamma)
    drawable = [one.step for one in damped if _BEFORE < one.step <= len(records) - _AFTER]
    step = drawable[len(drawable) // 2]
    stretch = records[step - 1 - _BEFORE : step + _AFTER]
    return {
        "cap": cap,
        "steps": len(records),
        "damped": len(damped),
        "clipped": sum(one.clipped for one in records),
        "mean": round(fmean(one.gamma for one in records), 4),
        "step": step,
        "first": stretch[0].step,
        "losses": [round(one.loss, 4) for one in stretch],
        "gammas": [round(one.gamma, 4) for one in stretch],
    }


def prior_of(manifest: Mapping[str, Any], question: str, opening: str = "") -> dict[str, Any]:
    """The commonest training answer to the questions that open as this one does."""
    opening = opening or question_type(question)
    counts = manifest["priors"]["question_types"].get(opening, {})
    answer = max(counts, key=counts.get, default="")
    total = manifest["priors"]["question_counts"].get(opening, 0)
    return {"opening": opening, "answer": answer, "count": counts.get(answer, 0), "of": total}


def _scores(test: Mapping[str, Any]) -> dict[str, float]:
    slices = {name: round(one["score"], 1) for name, one in test["slices"].items()}
    return {"count": test["count"], "all": round(test["score"], 1)} | slices
