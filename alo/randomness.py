"""Repeatable use of torch's one global generator, by many threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

_LOCK = threading.RLock()


@contextmanager
def seeded(*keys: int) -> Iterator[None]:
    """Draws inside the block depend on `keys` alone.

    Whatever builds a network or applies dropout must do so in such a block. Otherwise it would
    take numbers from another visitor's run.
    """
    seed = int(np.random.SeedSequence(keys).generate_state(1)[0])
    with _LOCK:
        before = torch.get_rng_state()
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_initialized():
            torch.cuda.manual_seed(seed)
        if torch.backends.mps.is_available():
            torch.mps.manual_seed(seed)
        try:
            yield
        finally:
            torch.set_rng_state(before)
