"""Frozen token states, computed when first needed and kept in a memory-mapped file."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor

from alo.features.cache_limit import cache_entry
from alo.features.rows import gather_rows
from alo.storage import fingerprint

FORMAT_VERSION = 1
_BLOCK_TOKENS = 256


class StateCache:
    """`compute(indices)` gives (B, L, width) for sequences of one length L.

    Sequences are computed in blocks that the data alone decides. So a state is the same to the
    bit whichever run first asked for it, and twins, seeds and processes can share the file.
    """

    def __init__(
        self,
        owner: object,
        sequences: Sequence[np.ndarray],
        width: int,
        compute: Callable[[np.ndarray], Tensor],
    ) -> None:
        self._compute = compute
        self._counts = np.array([len(ids) for ids in sequences])
        order = np.argsort(self._counts, kind="stable")
        self._starts = np.empty_like(order)
        self._starts[order] = np.cumsum(self._counts[order]) - self._counts[order]
        self._blocks: list[np.ndarray] = []
        self._block_of = np.empty_like(order)
        for alike in np.split(order, np.flatnonzero(np.diff(self._counts[order])) + 1):
            size = max(1, _BLOCK_TOKENS // self._counts[alike[0]])
            for first in range(0, len(alike), size):
                self._block_of[alike[first : first + size]] = len(self._blocks)
                self._blocks.append(alike[first : first + size])

        content = hashlib.sha256(np.concatenate([self._counts, *sequences]).tobytes()).hexdigest()
        folder = cache_entry("states-" + fingerprint(FORMAT_VERSION, owner, content))
        shape = (int(self._counts.sum()), width)
        sizes = {"states": shape[0] * width * 2, "done": len(self._blocks)}
        with FileLock(folder / "lock"):
            for name, size in sizes.items():
                with (folder / name).open("ab") as file:
                    file.truncate(size)
        self._folder = folder
        self._states = np.memmap(folder / "states", np.float16, "r", shape=shape)
        self._done = np.memmap(folder / "done", np.uint8, "r")

    def batch(self, indices: np.ndarray) -> tuple[Tensor, Tensor]:
        """Half-precision states (B, L, width) and their mask (B, L)."""
        blocks = self._block_of[indices]
        for block in np.unique(blocks[self._done[blocks] == 0]):
            self._fill(int(block))
        return gather_rows(self._states, self._starts[indices], self._counts[indices])

    def _fill(self, block: int) -> None:
        members = self._blocks[block]
        with torch.no_grad():
            states = self._compute(members).half().cpu().numpy()
        # Plain writes: on a full disk they raise, where a write to the map would kill the process.
        first = int(self._starts[members[0]]) * self._states.strides[0]
        for name, place, data in (("states", first, states.tobytes()), ("done", block, b"\1")):
            with (self._folder / name).open("r+b") as file:
                file.seek(place)
                file.write(data)
