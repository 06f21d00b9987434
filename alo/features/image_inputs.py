"""Questions about photos as batches for an image network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from alo.data.examples import ImageExample
from alo.features.region_store import RegionTable
from alo.features.rows import gather_rows, send
from alo.features.state_cache import StateCache
from alo.features.trunks import trunk_fingerprint

if TYPE_CHECKING:
    from alo.models import ImageModel


class ImageInputs:
    def __init__(
        self, model: "ImageModel", examples: Sequence[ImageExample], regions: RegionTable
    ) -> None:
        model.check_region_width(regions.rows.shape[1])
        self._device, self._regions = model.device, regions
        self._places = np.array([regions.places[example.image_id] for example in examples])
        numbers: dict[str, int] = {}
        self._question_of = np.array(
            [numbers.setdefault(e.question, len(numbers)) for e in examples]
        )
        ids = model.question_ids(list(numbers))
        self._ids, self._counts = np.concatenate(ids), np.array([len(one) for one in ids])
        self._starts = np.cumsum(self._counts) - self._counts
        self._states = None
        if model.question_trunk is not None:
            self._states = StateCache(
                (trunk_fingerprint(model.settings.question_trunk), torch.device(model.device).type),
                ids,
                model.word_width,
                lambda alike: model.words(torch.from_numpy(np.stack([ids[i] for i in alike]))),
            )

    def batch(self, indices: np.ndarray) -> dict[str, Tensor]:
        asked = self._question_of[indices]
        if self._states:
            words, word_mask = self._states.batch(asked)
        else:
            words, word_mask = gather_rows(self._ids, self._starts[asked], self._counts[asked])
        regions, region_mask = gather_rows(self._regions.rows, *self._places[indices].T)
        words = send(words, self._device)
        return {
            "words": words.float() if self._states else words,
            "word_mask": send(word_mask, self._device),
            "regions": send(regions, self._device).float(),
            "region_mask": send(region_mask, self._device),
        }
