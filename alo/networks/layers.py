"""Small pieces that several networks share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Losses(NamedTuple):
    """γ is made from `main` and scales it. It leaves `branches` alone."""

    main: Tensor
    branches: Tensor


def classifier(inputs: int, hidden: int, answers: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden),
        nn.ReLU(),
        nn.Linear(hidden, hidden),
        nn.ReLU(),
        nn.Linear(hidden, answers),
    )


def masked(scores: Tensor, mask: Tensor) -> Tensor:
    """Scores that lose every softmax and every max where `mask` is false."""
    return scores.masked_fill(~mask, -1e4)


class Standardise(nn.Module):
    """Shift and scale features by training statistics. It does nothing until it is fitted."""

    mean: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def fit(self, rows: Tensor) -> None:
        self.mean.copy_(rows.float().mean(0))
        self.spread.copy_(rows.float().std(0, correction=0) + 1e-2)  # some features are constant

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.spread
