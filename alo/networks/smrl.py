"""SMRL (Cadene et al., 2019): BLOCK fusion of the question with each region, then a maximum."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from alo.networks.layers import classifier, masked
from alo.settings import Settings


class ChunkedLinear(nn.Module):
    """A linear layer for each of C chunks: (N, C, S) to (N, C, rank, S)."""

    def __init__(self, chunks: int, size: int, rank: int) -> None:
        super().__init__()
        bound = size**-0.5
        self.weight = nn.Parameter(torch.empty(chunks, size, rank * size).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(chunks, 1, rank * size).uniform_(-bound, bound))

    def forward(self, chunks: Tensor) -> Tensor:
        mapped = torch.baddbmm(self.bias, chunks.transpose(0, 1), self.weight)
        return mapped.transpose(0, 1).unflatten(2, (-1, chunks.shape[2]))


class BlockFusion(nn.Module):
    """Ben-younes et al., 2019. B: examples, R: regions."""

    def __init__(self, settings: Settings, question: int, region: int) -> None:
        super().__init__()
        self.chunks = (settings.block_chunks, settings.block_width // settings.block_chunks)
        self.question_in = nn.Linear(question, settings.block_width)
        self.region_in = nn.Linear(region, settings.block_width)
        self.question_factors = ChunkedLinear(*self.chunks, settings.block_rank)
        self.region_factors = ChunkedLinear(*self.chunks, settings.block_rank)
        self.out = nn.Linear(settings.block_width, settings.width)

    def forward(self, question: Tensor, regions: Tensor) -> Tensor:
        """(B, R, width)."""
        asked = self.question_factors(self.question_in(question).view(-1, *self.chunks))
        seen = self.region_factors(self.region_in(regions).view(-1, *self.chunks))
        product = (asked[:, None] * seen.unflatten(0, regions.shape[:2])).sum(3).float()
        root = product.sign() * (product.abs() + 1e-8).sqrt()  # the root's slope is infinite at 0
        return self.out(F.normalize(root, dim=3).flatten(2))


class Smrl(nn.Module):
    def __init__(self, settings: Settings, question: int, region: int, answers: int) -> None:
        super().__init__()
        self.fusion = BlockFusion(settings, question, region)
        self.classifier = classifier(settings.width, settings.classifier_width, answers)

    def forward(
        self, question: Tensor, regions: Tensor, mask: Tensor, relevance: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Answer logits (B, A), and the share of channels that each region wins (B, R).

        It has no attention to add `relevance` to, and reads that from the regions' features.
        """
        fused = masked(self.fusion(question, regions), mask[..., None])
        pooled = fused.amax(1, keepdim=True)
        wins = (fused == pooled).sum(2)
        return self.classifier(pooled.squeeze(1)), wins / wins.sum(1, keepdim=True)
