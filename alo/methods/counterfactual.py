"""Counterfactual VQA (Niu et al., 2021): answer by the total effect less the question's own."""

import torch
from torch import Tensor, nn

from alo.methods.branch import Branch
from alo.methods.plain import BranchSizes, Effects, PlainAnswers


class CounterfactualVariant(PlainAnswers):
    """RUBi's product, and no visual branch."""

    def __init__(self, sizes: BranchSizes) -> None:
        super().__init__(sizes)
        self.question_branch = Branch(sizes.question, sizes)
        self.constant = nn.Parameter(torch.zeros(1))  # c: stands in for what is not seen

    def forward(self, logits: Tensor, question: Tensor, scene: Tensor) -> Effects:
        z_q = self.question_branch(question)
        total, direct = logits * self.question_branch.mask(z_q), self.direct_effect(z_q)
        return Effects(logits, total, total - direct, question=z_q, direct=direct)

    def direct_effect(self, z_q: Tensor) -> Tensor:
        return self.constant * self.question_branch.mask(z_q)

    def branch_loss(self, effects: Effects, target: Tensor) -> Tensor:
        return self.question_branch.loss(effects.question, target) + self.kl_loss(effects)

    def kl_loss(self, effects: Effects) -> Tensor:
        """Makes NDE as sharp as TE. Only c learns from it."""
        assert effects.question is not None
        direct = self.direct_effect(effects.question.detach())
        return -(effects.total.detach().softmax(1) * direct.log_softmax(1)).sum(1).mean()


class Counterfactual(CounterfactualVariant):
    """SUM fusion of the backbone, a question branch and a visual branch."""

    def __init__(self, sizes: BranchSizes) -> None:
        super().__init__(sizes)
        self.vision_branch = Branch(sizes.region, sizes)

    def forward(self, logits: Tensor, question: Tensor, scene: Tensor) -> Effects:
        z_q, z_v = self.question_branch(question), self.vision_branch(scene)
        total, direct = _log_sigmoid(logits + z_q + z_v), self.direct_effect(z_q)
        return Effects(logits, total, total - direct, question=z_q, vision=z_v, direct=direct)

    def direct_effect(self, z_q: Tensor) -> Tensor:
        return _log_sigmoid(z_q + 2 * self.constant)

    def branch_loss(self, effects: Effects, target: Tensor) -> Tensor:
        vision = self.vision_branch.loss(effects.vision, target)
        return super().branch_loss(effects, target) + vision


def _log_sigmoid(logits: Tensor) -> Tensor:
    # With the released code's floor, which bounds what TIE can give to a very unlikely answer.
    return (logits.sigmoid() + 1e-12).log()
