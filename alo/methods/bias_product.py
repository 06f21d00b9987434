"""Bias Product (Clark et al., 2019): in training, a fixed bias takes credit for the shortcut."""

from torch import Tensor

from alo.methods.plain import BranchSizes, Effects, PlainAnswers, PlainSpans


class BiasProduct(PlainSpans):
    """As Ko et al. (2020) apply it to answer positions: the raw frequency, not its logarithm."""

    def forward(self, logits: Tensor, states: Tensor, mask: Tensor, bias: Tensor) -> Tensor:
        return logits.log_softmax(2) + bias


class AnswerBiasProduct(PlainAnswers):
    """Adds the log of the answer prior of the question's type. The ALO paper does not test it."""

    def __init__(self, sizes: BranchSizes) -> None:
        super().__init__(sizes)
        self.smoothing, self.strength = sizes.smoothing, sizes.strength

    def with_prior(self, effects: Effects, prior: Tensor) -> Tensor:
        # Smoothing leaves unseen answers possible, so the network still learns to rule them out.
        # The softmax cancels the prior's denominator.
        return effects.total + self.strength * (prior + self.smoothing).log()
