"""A model in plain words, from its manifest. Other people's models may lack most of its keys."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from alo.arms import arm_label
from alo.naming import BACKBONES, METHODS, TRAINING_DATA, Manifest, arm_of, name, rank
from alo.report.wording import listed

_METHOD_NOTES = {
    "plain": "Ordinary training: nothing stops it from learning a shortcut.",
    "bias-product": "Told in training where answers usually lie, so it need not learn that.",
    "learned-mixin": "Told in training where answers usually lie, and learns how far to trust it.",
    "rubi": "Learns less from questions that can be answered without the photo.",
    "cf": "Subtracts from each answer what the question alone would say.",
    "cf-variant": "Subtracts what the question alone would say, with no photo-only branch.",
}
_BACKBONE_CHOICES = {"butd": "BUTD (attention)", "smrl": "SMRL (pooling)"}
_DATA_CHOICES = {
    "k1": "Sentence 1 only",
    "k2": "Sentence 2 only",
    "k3": "Sentence 3 only",
    "all": "All sentences",
    "shifted": "Shifted priors",
    "natural": "Natural priors",
}
# The files of the shipped recipes. Any other data goes by its own name.
_DATA_SETS = {
    "train-rebuilt.json.gz": "a rebuilt copy of SQuAD 1.1",
    "train_questions.json.gz": "a subset of VQA",
    "train_rest_questions.json.gz": "a subset of VQA",
    "cocoqa_train_photos.jsonl.gz": "COCO-QA",
}
_TEST_SETS = {
    "test_id_questions.json.gz": "usual answers",
    "test_ood_questions.json.gz": "unusual answers",
}


class HeldOutScore(NamedTuple):
    role: str  # ID or OOD
    questions: str  # how many, and of what kind
    score: float
    slices: Mapping[str, Any]


def arm(manifest: Manifest) -> str:
    if not manifest.get("method"):
        return "Reference"
    return "With ALO" if manifest.get("alo") else arm_label(arm_of(manifest))


def method_note(manifest: Manifest) -> str:
    if (manifest.get("task"), manifest.get("method")) == ("image", "bias-product"):
        return (
            "Told in training which answers usually follow the wording, so it need not learn that. "
            "For photos, this method is our addition to the paper’s set."
        )
    return _METHOD_NOTES.get(manifest.get("method") or "", "")


def data_name(manifest: Manifest) -> str:
    files = str((manifest.get("data") or {}).get("name", "")).split(" + ")
    names = list(dict.fromkeys(_DATA_SETS.get(file, file) for file in files))
    if (manifest.get("data") or {}).get("model_labelled"):
        names.append("a detector’s model-labelled presence questions")
    return listed(names)


def unequal_budgets(manifests: Sequence[Manifest]) -> str:
    """A warning, if models that otherwise invite comparison saw unequal shares of their data."""
    counts = list(dict.fromkeys((one.get("data") or {}).get("count") for one in manifests))
    sources = {(data_name(one), one.get("train_split")) for one in manifests}
    if len(counts) < 2 or not all(counts) or len(sources) > 1:
        return ""
    each = listed([f"{count:,}" for count in counts])
    return f"These models had unequal budgets: {each} training questions."


def held_out(manifest: Manifest) -> list[HeldOutScore]:
    scores = []
    for role in ("id", "ood"):
        if not (test := (manifest.get("metrics") or {}).get(role)):
            continue
        source = str(test.get("name", ""))
        place = source.rpartition(", answer ")[2] if ", answer " in source else ""
        kind = f"answer {place}" if place else _TEST_SETS.get(source, "")
        # Natural priors take in both sides of the shift, so neither side is new to that model.
        seen = source in _TEST_SETS and manifest.get("train_split") == "natural"
        questions = ", ".join(filter(None, [f"{test['count']:,} questions", kind]))
        title = "ID" if seen else role.upper()
        scores.append(HeldOutScore(title, questions, test["score"], test.get("slices") or {}))
    return scores


def choice(key: str, code: str) -> str:
    """How a list offers one value of the manifest's `method`, `backbone` or `train_split`."""
    names = {"method": METHODS, "backbone": _BACKBONE_CHOICES, "train_split": _DATA_CHOICES}[key]
    return name(names, code)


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
