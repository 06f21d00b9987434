"""A classifier that sees one input alone, and so learns that input's shortcut."""

from torch import Tensor, nn
from torch.nn import functional as F

from alo.methods.plain import BranchSizes
from alo.networks.layers import classifier


class Branch(nn.Module):
    def __init__(self, inputs: int, sizes: BranchSizes) -> None:
        super().__init__()
        self.classifier = classifier(inputs, sizes.hidden, sizes.answers)
        self.loss_head = nn.Linear(sizes.answers, sizes.answers)
        self.floor = sizes.mask_floor

    def forward(self, features: Tensor) -> Tensor:
        # The encoder must not learn from a branch. Attributions, in eval mode, need every path.
        return self.classifier(features.detach() if self.training else features).float()

    def mask(self, logits: Tensor) -> Tensor:
        """σ(z_q), above a floor: the loss cannot punish a wrong logit that is masked to zero."""
        return self.floor + (1 - self.floor) * logits.sigmoid()

    def loss(self, logits: Tensor | None, target: Tensor) -> Tensor:
        return F.cross_entropy(self.loss_head(logits), target)
