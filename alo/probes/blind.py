"""Blind it: an answer that no photo changes came from the question."""

from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image

from alo.data.example_inputs import BLANK, other_photos
from alo.data.question_types import question_type
from alo.inference.image import ask_image
from alo.probes import Progress, unheard


def blind_photo(
    models: Sequence[Any],
    photo: Image.Image,
    question: str,
    on_progress: Progress = unheard,
) -> list[dict[str, Any]]:
    """`{answers, blank, others: [{photo, answers}], training}`: the best three for each picture.

    `others` are four of the example photos. `training` is `{question_type,
    count, answers: [{text, share}]}`, or None if the model's training data is not known.
    """
    others = other_photos(photo)
    pictures = [photo, BLANK, *others.values()]
    seen = []
    for done, picture in enumerate(pictures):
        on_progress(done, len(pictures))
        seen.append([result["answers"] for result in ask_image(models, picture, question)])
    return [
        {
            "answers": own,
            "blank": blank,
            "others": [{"photo": name, "answers": a} for name, a in zip(others, rest, strict=True)],
            "training": _training_answers(model.manifest, question),
        }
        for model, (own, blank, *rest) in zip(models, zip(*seen, strict=True), strict=True)
    ]


def _training_answers(manifest: Mapping[str, Any], question: str) -> dict[str, Any] | None:
    priors, kind = manifest.get("priors") or {}, question_type(question)
    if "question_types" not in priors:
        return None
    count = priors["question_counts"].get(kind, 0)
    commonest = sorted(priors["question_types"].get(kind, {}).items(), key=lambda one: -one[1])
    answers = [{"text": text, "share": times / count} for text, times in commonest[:3]]
    return {"question_type": kind, "count": count, "answers": answers}
