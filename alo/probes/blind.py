"""Blind it: an answer that no photo changes came from the question."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from PIL import Image

from alo.data.photos import open_photo
from alo.data.question_types import question_type
from alo.examples import example_photos
from alo.inference.image import ask_image
from alo.probes import Progress, unheard

BLANK = Image.new("RGB", (224, 224), (128, 128, 128))
_OTHERS = 4


def blind_photo(
    models: Sequence[Any],
    photo: Image.Image,
    question: str,
    others: Mapping[str, Image.Image] | None = None,
    on_progress: Progress = unheard,
) -> list[dict[str, Any]]:
    """`{answers, blank, others: [{photo, answers}], training}`: the best three for each picture.

    `others` are named photos, by default four of the examples. `training` is `{question_type,
    count, answers: [{text, share}]}`, or None if the model's training data is not known.
    """
    others = other_photos(photo) if others is None else others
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


def other_photos(photo: Image.Image) -> dict[str, Image.Image]:
    """The first examples that are not this photo."""
    names = list(example_photos())[: _OTHERS + 1]
    differing = [name for name in names if example_picture(name).tobytes() != photo.tobytes()]
    return {name: example_picture(name) for name in differing[:_OTHERS]}


@cache
def example_picture(name: str) -> Image.Image:
    return open_photo(example_photos()[name].path)


def _training_answers(manifest: Mapping[str, Any], question: str) -> dict[str, Any] | None:
    priors, kind = manifest.get("priors") or {}, question_type(question)
    if "question_types" not in priors:
        return None
    count = priors["question_counts"].get(kind, 0)
    commonest = sorted(priors["question_types"].get(kind, {}).items(), key=lambda one: -one[1])
    answers = [{"text": text, "share": times / count} for text, times in commonest[:3]]
    return {"question_type": kind, "count": count, "answers": answers}
