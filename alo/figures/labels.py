"""A model in plain words, from its manifest. Other people's models may lack most of its keys."""

from collections.abc import Mapping
from typing import Any

from alo.evidence.wording import BACKBONES, METHODS, name, rank

Manifest = Mapping[str, Any]

TRAINING_DATA = {
    "k1": "first-sentence answers",
    "k2": "second-sentence answers",
    "k3": "third-sentence answers",
    "all": "answers in any sentence",
    "shifted": "shifted answer priors",
    "natural": "natural answer priors",
}
_METHOD_NOTES = {
    "plain": "Ordinary training: nothing stops it from learning a shortcut.",
    "bias-product": "Told in training where answers usually lie, so it need not learn that.",
    "learned-mixin": "Told in training where answers usually lie, and learns how far to trust it.",
    "rubi": "Learns less from questions that can be answered without the photo.",
    "cf": "Subtracts from each answer what the question alone would say.",
    "cf-variant": "Subtracts what the question alone would say, with no photo-only branch.",
}
_BACKBONE_CHOICES = {"butd": "BUTD (attention)", "smrl": "SMRL (pooling)"}


def arm(manifest: Manifest) -> str:
    if not manifest.get("method"):
        return "Reference"
    return "With ALO" if manifest.get("alo") else "Baseline"


def pair_name(manifest: Manifest) -> str:
    """What twins have in common: `Learned-Mixin, trained on first-sentence answers`."""
    words = name(METHODS, manifest.get("method") or "")
    if manifest.get("task") == "image":
        words = f"{words} {name(BACKBONES, manifest.get('backbone') or '')}".strip()
    if manifest.get("train_split") in TRAINING_DATA:
        words += f", trained on {TRAINING_DATA[manifest['train_split']]}"
    return words or str(manifest.get("name", ""))


def full_name(manifest: Manifest) -> str:
    return pair_name(manifest).replace(", trained on", ",") + " + ALO" * bool(manifest.get("alo"))


def method_note(manifest: Manifest) -> str:
    return _METHOD_NOTES.get(manifest.get("method") or "", "")


def choice(key: str, code: str) -> str:
    """How a list offers one value of the manifest's `method`, `backbone` or `train_split`."""
    names = {"method": METHODS, "backbone": _BACKBONE_CHOICES, "train_split": TRAINING_DATA}[key]
    words = name(names, code)
    return words[:1].upper() + words[1:]


def order(manifest: Manifest) -> tuple:
    return (
        rank(TRAINING_DATA, manifest["train_split"]),
        rank(BACKBONES, manifest["backbone"] or ""),
        rank(METHODS, manifest["method"]),
        manifest["alo"],
    )


def percent(share: float) -> str:
    """Never rounds a doubt up to certainty, or a chance down to none."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
