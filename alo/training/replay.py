"""Replay a small network from a CUDA graph, as its kernels take longer to launch than to run."""

import gc
from typing import Any

import torch
from torch import Tensor, nn


def replayed(network: nn.Module, batch: dict[str, Tensor]) -> Any:
    """A function like `network` in training, for batches of exactly this one's shapes."""
    gc.collect()  # an earlier run's graph must not be freed while this one is recorded
    sample: Any = {name: one.clone() for name, one in batch.items()}
    return torch.cuda.make_graphed_callables(_Losses(network), (sample,), allow_unused_input=True)


class _Losses(nn.Module):
    """The graph takes the place of this module's `forward`, and leaves the network's alone."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor]:
        return (torch.stack(tuple(self.network(batch))),)
