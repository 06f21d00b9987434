"""What the probes that open up an image network have in common."""

from collections.abc import Sequence
from typing import Any

from PIL import Image
from torch import Tensor

from alo.errors import UserError
from alo.inference.image import ask_image, question_words, regions_of, single_batch
from alo.models import ImageModel


def ask_networks(
    models: Sequence[ImageModel], photo: Image.Image, question: str
) -> list[dict[str, Any]]:
    """`ask_image`, for models whose regions and branches can be reached."""
    if any(not isinstance(model, ImageModel) for model in models):
        raise UserError("This probe opens the regions of a BUTD or SMRL network. Pick one.")
    return ask_image(models, photo, question)


def photo_batch(model: ImageModel, photo: Image.Image, question: str) -> dict[str, Tensor]:
    features = regions_of(model, photo).features
    return single_batch(model, question_words(model, question), features, question)


def repeated(batch: dict[str, Tensor], times: int) -> dict[str, Tensor]:
    return {name: one.expand(times, *one.shape[1:]) for name, one in batch.items()}
