"""Someone else's extractive checkpoint, behind the interface of our own readers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from alo.errors import UserError
from alo.external.pretrained import read_network, read_tokenizer
from alo.features.windows import Window
from alo.models import DataSpec, TextModel
from alo.networks.layers import masked
from alo.networks.reader import Batch, token_arguments
from alo.settings import Settings

_RESERVED_POSITIONS = 2  # RoBERTa's first two stand for padding


class ExternalReader(TextModel):
    """It always gives a span: a checkpoint does not say whether it was taught to abstain."""

    network: Any

    def __init__(self, folder: Path, manifest: dict[str, Any], device: str = "cpu") -> None:
        name = manifest["name"]
        self.manifest, self.device, self.spec, self.trunk = manifest, device, DataSpec(), None
        self.network = read_network(folder, name, device)
        config, usual = self.network.config, Settings()
        self.tokenizer = read_tokenizer(folder, name, config.vocab_size)
        positions = getattr(config, "max_position_embeddings", 0) - _RESERVED_POSITIONS
        window = min(usual.window, positions) if positions > 0 else usual.window
        self.settings = usual.but(
            trunk=str(folder),
            window=window,
            window_step=min(usual.window_step, window // 3),
            question_tokens=min(usual.question_tokens, window // 2),
        )
        self._try_out(name)

    def windows(self, pairs: Sequence[tuple[str, str]]) -> list[Window]:
        windows = super().windows(pairs)
        if type(self.tokenizer.model).__name__ != "Unigram":
            return windows
        # SentencePiece's words run from space to space, and take in a whole Chinese sentence.
        return [replace(one, words=_trimmed(pairs[one.pair][0], one.offsets)) for one in windows]

    def state_cache(self, windows: Sequence[Window]) -> None:
        """It has no frozen lower layers whose output could be kept."""

    def with_states(self, batch: Batch) -> Batch:
        return batch

    def logits(self, batch: Batch) -> Tensor:
        tokens = token_arguments(self.network, batch)
        found = self.network(**tokens, attention_mask=batch["mask"].long(), return_dict=True)
        return masked(
            torch.stack([found.start_logits, found.end_logits], 1), batch["mask"][:, None]
        )

    def word_embeddings(self, ids: Tensor) -> Tensor:
        return self.network.get_input_embeddings()(ids)

    def _try_out(self, name: str) -> None:
        """Some heads for questions want tables or page layouts, or give no end logits."""
        try:
            logits = self.logits(self.batch(self.windows([("It is here.", "Where is it?")])))
        except (ValueError, TypeError, AttributeError, IndexError, RuntimeError):
            raise UserError(f"{name} does not find spans in plain text. Name another.") from None
        if not logits.isfinite().all():
            raise UserError(f"The weights of {name} are damaged. Copy them again.")


def _trimmed(passage: str, offsets: np.ndarray) -> np.ndarray:
    """A piece's offsets, less the space before it."""
    trimmed = offsets.copy()
    trimmed[:, 0] += [passage[start:end][:1].isspace() for start, end in offsets.tolist()]
    return trimmed
