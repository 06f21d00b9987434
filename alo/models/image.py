"""An image network with its answers, its tokenizer and its frozen question encoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from alo.errors import UserError
from alo.features.phrases import common_phrase_vectors
from alo.features.tokens import load_tokenizer
from alo.features.trunks import load_trunk
from alo.models.answerer import Answerer
from alo.models.spec import DataSpec
from alo.settings import FROM_SCRATCH, Settings


class ImageModel:
    def __init__(self, settings: Settings, spec: DataSpec, device: str = "cpu") -> None:
        self.settings, self.spec, self.device = settings, spec, device
        self.manifest: dict[str, Any] = {}
        name = settings.question_trunk
        self.tokenizer = load_tokenizer(name, spec.vocabulary)
        self.question_trunk = None if name == FROM_SCRATCH else load_trunk(name, device)
        self.word_width = self.question_trunk.config.hidden_size if self.question_trunk else 0
        sizes = (len(spec.vocabulary), self.word_width, spec.region_width, len(spec.answers))
        self.network = Answerer(settings, *sizes, self._answer_vectors())

    def _answer_vectors(self) -> Tensor | None:
        if not self.spec.phrase_width:
            return None
        vectors = common_phrase_vectors(self.settings.trunk, self.spec.answers, self.device)
        return torch.from_numpy(vectors).float()

    @property
    def trunk_key(self) -> tuple[Any, ...]:
        """Equal for models that can share a question's `words`."""
        s = self.settings
        return (s.question_trunk, s.question_tokens, self.spec.vocabulary, self.device)

    def with_states(self, batch: dict[str, Any]) -> dict[str, Any]:
        """Its frozen trunks have done their work before a batch is made."""
        return batch

    def check_region_width(self, width: int) -> None:
        if width != self.spec.region_width:
            raise UserError(
                f"These regions are {width} wide, and the model's are {self.spec.region_width}."
            )

    def question_ids(self, questions: Sequence[str]) -> list[np.ndarray]:
        """Token ids, cut to the longest question allowed, between the two special tokens."""
        kept = self.settings.question_tokens + 1
        encoded = (self.tokenizer.encode(question).ids for question in questions)
        return [np.array(ids[:-1][:kept] + ids[-1:], dtype=np.int64) for ids in encoded]

    def words(self, ids: Tensor) -> Tensor:
        """What the network takes for questions (B, T) of one length: trunk states, or the ids."""
        ids = ids.to(self.device)
        if self.question_trunk is None:
            return ids
        with torch.no_grad():
            return self.question_trunk(input_ids=ids).last_hidden_state
