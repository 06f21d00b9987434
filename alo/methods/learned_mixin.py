"""Learned-Mixin (Clark et al., 2019): Bias Product, with a learned trust in the bias."""

from torch import Tensor, nn
from torch.nn import functional as F

from alo.methods.plain import PlainSpans
from alo.networks.layers import masked


class LearnedMixin(PlainSpans):
    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.gate = nn.Linear(width, 1, bias=False)

    def forward(self, logits: Tensor, states: Tensor, mask: Tensor, bias: Tensor) -> Tensor:
        trust = F.softplus(masked(self.gate(states).squeeze(2).float(), mask).amax(1))  # (B,)
        return logits.log_softmax(2) + trust[:, None, None] * bias
