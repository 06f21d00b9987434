"""What a model is, how it was trained and how it scores, all read from its manifest."""

from collections.abc import Mapping
from html import escape
from typing import Any

from alo.evidence.noise import seed_noise
from alo.evidence.wording import METRICS, signed
from alo.figures.labels import Manifest, method_note

_ANSWER_TYPES = ("yes/no", "number", "other")
_POSITIONS = {"first_sentence": "first sentence", "later_sentences": "later sentences"}


def draw_card(manifest: Manifest, plain: Manifest | None = None) -> str:
    """`plain` is the same model without debiasing, to show what debiasing wins and costs."""
    facts = [method_note(manifest), _training(manifest), _loosening(manifest)]
    about = escape(" ".join(filter(None, facts)))
    noise = seed_noise(manifest)
    return (
        f'<div class="model-card">{_scores(manifest, plain)}'
        + (f'<p class="noise">{escape(noise)}</p>' if noise else "")
        + f"<p>{about}</p></div>"
    )


def _training(manifest: Manifest) -> str:
    count, device = (manifest.get("data") or {}).get("count"), manifest.get("device")
    if not count or not device:
        return "It was not trained here."
    where = "a CPU" if device == "cpu" else device
    return f"Trained on {count:,} questions, using {where}."


def _loosening(manifest: Manifest) -> str:
    if not manifest.get("alo") or manifest.get("mean_gamma") is None:
        return ""
    return f"ALO scaled each step’s loss by γ, on average {manifest['mean_gamma']:.3f}."


def _scores(manifest: Manifest, plain: Manifest | None) -> str:
    metrics = manifest.get("metrics") or {}
    roles = [role for role in ("id", "ood") if metrics.get(role)]
    if not roles:
        return '<p class="noise">No held-out scores.</p>'
    slices: Mapping[str, str] = {kind: kind for kind in _ANSWER_TYPES}
    if manifest["task"] == "text":
        slices = {} if "ood" in roles else _POSITIONS
    slices = {k: v for k, v in slices.items() if k in (metrics[roles[0]].get("slices") or {})}
    measure = METRICS[manifest["task"]]
    heads = "".join(
        f'<th scope="col">{head}</th>' for head in ["all" if slices else measure, *slices.values()]
    )
    rows = []
    for role in roles:
        scored = metrics[role]
        reference = ((plain or {}).get("metrics") or {}).get(role)
        change = ""
        if reference:
            change = f"<small>{signed(scored['score'] - reference['score'], 1)} on plain</small>"
        cells = "".join(f"<td>{_slice_score(scored, key)}</td>" for key in slices)
        rows.append(
            f'<tr><th scope="row"><b>{role.upper()}</b><small>{scored["count"]:,} '
            f"{escape(scored.get('name', 'questions'))}</small></th>"
            f'<td class="score">{scored["score"]:.1f}{change}</td>{cells}</tr>'
        )
    corner = f"Held-out {measure}" if slices else "Held-out score"
    return (
        f'<table class="scores"><thead><tr><th scope="col">{corner}</th>{heads}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table>"
    )


def _slice_score(scored: Mapping[str, Any], key: str) -> str:
    part = (scored.get("slices") or {}).get(key)
    return "–" if part is None else f"{part['score']:.1f}"
