"""A question encoder, a backbone and a debiasing method, joined."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from alo.methods.plain import BranchSizes, Effects
from alo.networks.layers import Losses, Standardise
from alo.networks.questions import QuestionEncoder
from alo.registry import backbone_class, method_class
from alo.settings import Settings


class Answerer(nn.Module):
    """A batch has `words`, `word_mask`, `regions`, `region_mask` and, to train, `target`."""

    def __init__(
        self, settings: Settings, vocabulary: int, trunk_width: int, region: int, answers: int
    ) -> None:
        super().__init__()
        self.blind = settings.blind
        self.standardise = Standardise(region)
        self.question = QuestionEncoder(settings, vocabulary, trunk_width)
        width = self.question.width
        self.backbone = backbone_class(settings.backbone)(settings, width, region, answers)
        sizes = BranchSizes(width, region, settings.branch_width, answers, settings.mask_start)
        self.method = method_class("image", settings.method)(sizes)

    def look(self, batch: dict[str, Any]) -> tuple[Effects, Tensor]:
        """Every set of logits that the method makes, and each region's weight (B, R)."""
        question = self.question(batch["words"], batch["word_mask"])
        regions, mask = self.standardise(batch["regions"]), batch["region_mask"]
        if self.blind:
            regions = torch.zeros_like(regions)
        logits, weights = self.backbone(question, regions, mask)
        scene = ((mask / mask.sum(1, keepdim=True))[:, None] @ regions).squeeze(1)
        return self.method(logits.float(), question, scene), weights

    def forward(self, batch: dict[str, Any]) -> Losses:
        effects, target = self.look(batch)[0], batch["target"]
        return Losses(
            F.cross_entropy(effects.total, target), self.method.branch_loss(effects, target)
        )
