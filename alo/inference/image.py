"""Ask image networks. A photo's regions are found once, for all models and questions."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache, cached
from PIL import Image
from torch import Tensor

from alo.data.examples import ImageExample, Regions
from alo.data.limits import check_models
from alo.data.photos import working_copy
from alo.external.blip import Blip
from alo.features.phrases import phrase_vectors
from alo.features.region_store import RegionTable
from alo.features.regions import photo_regions
from alo.models import ImageModel
from alo.models.image_inputs import ImageInputs, Phrases
from alo.tasks import IMAGE

_BATCH = 512


def ask_image(
    models: Sequence[ImageModel], photo: Image.Image, question: str
) -> list[dict[str, Any]]:
    """For each model, the best three `answers` and `regions`, and `other_regions` by weight.

    The photo is upright RGB.
    """
    return [result for result, _ in look_at(models, photo, question)]


def look_at(
    models: Sequence[ImageModel], photo: Image.Image, question: str
) -> list[tuple[dict[str, Any], np.ndarray | None]]:
    """Each result of `ask_image`, with the region of each cell of the photo where that is known."""
    check_models(models, IMAGE, question)
    networks = [model for model in models if not isinstance(model, Blip)]
    trunks = {model.settings.trunk: model for model in networks}
    seen = {trunk: regions_of(model, photo) for trunk, model in trunks.items()}
    by_trunk = {model.trunk_key: model for model in networks}
    asked = {trunk_key: question_words(model, question) for trunk_key, model in by_trunk.items()}

    def look(model: ImageModel) -> tuple[dict[str, Any], np.ndarray | None]:
        if isinstance(model, Blip):
            return model.answer(working_copy(photo), question), None
        regions = seen[model.settings.trunk]
        batch = single_batch(model, asked[model.trunk_key], regions.features, question)
        return _answer(model, batch, regions, photo.size), regions.grid

    return [look(model) for model in models]


def _photo_key(model: ImageModel, photo: Image.Image) -> tuple[Any, ...]:
    return model.settings.trunk, photo.size, hashlib.blake2b(photo.tobytes()).digest()


@cached(LRUCache(256), key=_photo_key, condition=threading.Condition())
def regions_of(model: ImageModel, photo: Image.Image) -> Regions:
    """Cached by the photo's pixels. Do not change the result."""
    return photo_regions(model.settings.trunk, photo, model.device)


def question_words(model: ImageModel, question: str) -> Tensor:
    return model.words(torch.from_numpy(model.question_ids([question])[0])[None])


def single_batch(
    model: ImageModel, words: Tensor, features: np.ndarray, question: str = ""
) -> dict[str, Tensor]:
    """A batch of one, for `model.network.look`. A grounded model needs the `question` too."""
    model.check_region_width(features.shape[1])
    regions = torch.tensor(features, dtype=torch.float32, device=model.device)[None]
    batch = {
        "words": words,
        "word_mask": words.new_ones(words.shape[:2], dtype=torch.bool),
        "regions": regions,
        "region_mask": regions.new_ones(regions.shape[:2], dtype=torch.bool),
    }
    if model.spec.phrase_width:
        phrases = Phrases(model, [question], phrase_vectors).batch([0])
        batch |= {name: one.to(model.device) for name, one in phrases.items()}
        batch["phrases"] = batch["phrases"].float()
    return batch


@torch.inference_mode()
def predict_image(
    model: ImageModel,
    examples: Sequence[ImageExample],
    regions: RegionTable,
    on_progress: Callable[[int], Any] | None = None,
    inputs: ImageInputs | None = None,
) -> dict[str, str]:
    """The best answer for each example's id. `on_progress` hears how many more are done."""
    inputs = inputs or ImageInputs(model, examples, regions)
    best: list[int] = []
    for first in range(0, len(examples), _BATCH):
        indices = np.arange(first, min(first + _BATCH, len(examples)))
        best += model.network.look(inputs.batch(indices))[0].prediction.argmax(1).tolist()
        if on_progress:
            on_progress(len(indices))
    return {one.id: model.spec.answers[i] for one, i in zip(examples, best, strict=True)}


@torch.inference_mode()
def _answer(
    model: ImageModel, batch: dict[str, Tensor], regions: Regions, size: tuple[int, int]
) -> dict[str, Any]:
    effects, weights = model.network.look(batch)
    shares = weights[0, : len(regions.boxes)].cpu().numpy()
    every = [
        {"box": _pixel_box(regions.boxes[i], size), "weight": float(shares[i]), "index": i}
        | ({"name": regions.names[i]} if regions.names else {})
        for i in np.argsort(-shares, kind="stable").tolist()
    ]
    answers = best_answers(model, effects.prediction[0])
    return {"answers": answers, "regions": every[:3], "other_regions": every[3:]}


def best_answers(model: ImageModel, logits: Tensor) -> list[dict[str, Any]]:
    """The best three of (A,) logits."""
    probabilities = logits.softmax(0)
    return [
        {"text": model.spec.answers[index], "probability": float(probabilities[index])}
        for index in torch.argsort(-probabilities, stable=True)[:3].tolist()
    ]


def _pixel_box(box: np.ndarray, size: tuple[int, int]) -> list[int]:
    """Inside the photo and at least a pixel wide and high, however small the photo."""
    low = np.minimum((box[:2] * size).round(), np.subtract(size, 1))
    high = np.maximum((box[2:] * size).round(), low + 1)
    return [int(value) for value in (*low, *high)]
