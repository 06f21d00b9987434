"""RUBi (Cadene et al., 2019): in training, a question-only branch masks the logits."""

import torch
from torch import Tensor

from alo.methods.branch import Branch
from alo.methods.plain import BranchSizes, Effects, PlainAnswers


class Rubi(PlainAnswers):
    def __init__(self, sizes: BranchSizes) -> None:
        super().__init__(sizes)
        self.question_branch = Branch(sizes.question, sizes)
        with torch.no_grad():
            # While the mask is open, the backbone learns to hold unlikely answers down itself.
            self.question_branch.classifier[-1].get_parameter("bias").add_(sizes.mask_start)

    def forward(self, logits: Tensor, question: Tensor, scene: Tensor) -> Effects:
        z_q = self.question_branch(question)
        total = logits * self.question_branch.mask(z_q)
        return Effects(logits, total=total, prediction=logits, question=z_q)

    def branch_loss(self, effects: Effects, target: Tensor) -> Tensor:
        return self.question_branch.loss(effects.question, target)
