"""A debiasing method for passages: Bias Product with the logarithm of the position prior.

alo train --task text --bias 0.95 --plugin examples/log_prior.py --method log-prior --out runs/b
"""

from torch import Tensor

from alo.methods.plain import PlainSpans
from alo.plugins import debiasing_method


@debiasing_method("text", "log-prior", label="Log prior")
class LogPrior(PlainSpans):
    def __init__(self, width: int, *, floor: float = 0.01) -> None:
        super().__init__(width)
        self.floor = floor

    def forward(self, logits: Tensor, states: Tensor, mask: Tensor, bias: Tensor) -> Tensor:
        """What the loss sees. Answers are read from `logits` alone."""
        return logits + (bias + self.floor).log()
