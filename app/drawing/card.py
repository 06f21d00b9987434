"""What a model is, how it was trained and how it scores, all read from its manifest."""

from collections.abc import Mapping
from html import escape
from typing import Any

from alo.naming import METHODS, METRICS, Manifest, name
from alo.report import labels

_ANSWER_TYPES = {kind: kind for kind in ("yes/no", "number", "other")}
_POSITIONS = {"first_sentence": "first sentence", "later_sentences": "later"}


def draw_card(manifest: Manifest, plain: Manifest | None = None) -> str:
    """`plain` is the same model without debiasing."""
    findings = [_trade(manifest, plain) if plain else ""]
    facts = [labels.method_note(manifest), _training(manifest), _loosening(manifest)]
    return (
        f'<div class="model-card">{_scores(manifest)}'
        + "".join(f'<p class="finding">{escape(one)}</p>' for one in findings if one)
        + f"<p>{escape(' '.join(filter(None, facts)))}</p></div>"
    )


def _training(manifest: Manifest) -> str:
    count, device = (manifest.get("data") or {}).get("count"), manifest.get("device")
    if not count or not device:
        return "It was not trained here."
    where = "a CPU" if device == "cpu" else f"a GPU ({manifest.get('hardware') or device})"
    return f"Trained on {count:,} questions from {labels.data_name(manifest)}, using {where}."


def _loosening(manifest: Manifest) -> str:
    if not manifest.get("alo") or manifest.get("mean_gamma") is None:
        return ""
    return f"ALO scaled each step’s loss by γ, on average {manifest['mean_gamma']:.3f}."


def _trade(manifest: Manifest, plain: Manifest) -> str:
    if labels.unequal_budgets([manifest, plain]):
        return ""
    changes = []
    for role in ("ood", "id"):
        if role in manifest["metrics"] and role in plain["metrics"]:
            # From the rounded scores, so that it is the difference that a reader works out.
            own, other = (round(one["metrics"][role]["score"], 1) for one in (manifest, plain))
            change = f"{'wins' if own > other else 'costs'} {abs(own - other):.1f}"
            changes.append(f"{'ties' if own == other else change} on {role.upper()}")
    method = name(METHODS, manifest["method"])
    against = "plain training with ALO" if plain["alo"] else "plain training"
    return f"Against {against}, {method} {' and '.join(changes)}." if changes else ""


def _scores(manifest: Manifest) -> str:
    scores = labels.held_out(manifest)
    if not scores:
        return '<p class="finding">No held-out scores.</p>'
    slices = _ANSWER_TYPES
    if manifest["task"] == "text":
        slices = _POSITIONS if len(scores) == 1 else {}
    slices = {key: head for key, head in slices.items() if key in scores[0].slices}
    measure = METRICS[manifest["task"]]
    heads = [f"Held-out {measure}", "all", *slices.values()] if slices else ["Held out", measure]
    rows = "".join(
        f'<tr><th scope="row"><b>{one.role}</b><small>{escape(one.questions)}</small></th>'
        f'<td class="score">{one.score:.1f}</td>'
        + "".join(f"<td>{_slice_score(one.slices, key)}</td>" for key in slices)
        + "</tr>"
        for one in scores
    )
    head = "".join(f'<th scope="col">{one}</th>' for one in heads)
    return f'<table class="scores"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>'


def _slice_score(slices: Mapping[str, Any], key: str) -> str:
    return f"{slices[key]['score']:.1f}" if key in slices else "–"
