"""Bias Product (Clark et al., 2019), as Ko et al. (2020) apply it to answer positions."""

from torch import Tensor

from alo.methods.plain import PlainSpans


class BiasProduct(PlainSpans):
    """Adds the raw frequency and not its logarithm, as the released code does."""

    def forward(self, logits: Tensor, states: Tensor, mask: Tensor, bias: Tensor) -> Tensor:
        return logits.log_softmax(2) + bias
