"""Batches from ragged data: sequences of unequal length that lie end to end in one array."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor


def gather_rows(rows: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> tuple[Tensor, Tensor]:
    """Values (B, N, …) and mask (B, N). Padding repeats a sequence's first row."""
    place = np.arange(counts.max())
    mask = place < counts[:, None]
    values = np.asarray(rows).take(starts[:, None] + place * mask, axis=0)
    return torch.from_numpy(values), torch.from_numpy(mask)


def gather_in_chunks(rows: np.ndarray, places: np.ndarray) -> Iterator[tuple[Tensor, Tensor]]:
    """`gather_rows` for (N, 2) starts and counts, a few at a time."""
    for first in range(0, len(places), 256):
        yield gather_rows(rows, *places[first : first + 256].T)


def pad(sequences: Sequence[np.ndarray], length: int = 0, dtype: type = np.int64) -> Tensor:
    """(B, L), filled with zeros. L is the longest sequence's length, or `length` if greater."""
    padded: np.ndarray = np.zeros((len(sequences), max(length, *map(len, sequences))), dtype)
    for row, sequence in zip(padded, sequences, strict=True):
        row[: len(sequence)] = sequence
    return torch.from_numpy(padded)


def send(values: Tensor | np.ndarray, device: str | torch.device) -> Tensor:
    """A plain copy would wait for the GPU, and then for every other process that shares it."""
    tensor = torch.as_tensor(values)
    if torch.device(device).type != "cuda":
        return tensor.to(device)
    return tensor.pin_memory().to(device, non_blocking=True)
