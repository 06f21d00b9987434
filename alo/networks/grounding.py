"""Find a question's words, and the candidate answers, in a detector's boxes.

B: examples, R: regions, P: phrases, A: answers, E: width of the detector's embeddings.
"""

from typing import Any

import torch
from torch import Tensor, nn

from alo.features.detector import phrase_scores

_ABSENT = -8.0  # a detector's logit for what is surely not there; lower ones say no more
_UNSURE = -3.0
_COUNTED_FROM = (-4.0, -3.0, -2.0, -1.0)
_BEST_BOXES = 3
_EMPHASIS = 2.0  # these few features stand among hundreds


class Grounding(nn.Module):
    WIDTH = 1 + _BEST_BOXES + 1 + len(_COUNTED_FROM)  # features that each region gains

    answer_vectors: Tensor
    thresholds: Tensor

    def __init__(self, question: int, answer_vectors: Tensor) -> None:
        super().__init__()
        self.register_buffer("answer_vectors", answer_vectors, persistent=False)
        self.register_buffer("thresholds", torch.tensor(_COUNTED_FROM), persistent=False)
        self.trust = nn.Parameter(torch.tensor([1.5]))
        self.gate = nn.Linear(question, 2)
        self.answer_trust = nn.Parameter(torch.ones(2, len(answer_vectors)))

    def question(self, batch: dict[str, Any], regions: Tensor) -> tuple[Tensor, Tensor]:
        """What to add to each box's attention logit (B, R), and to its features (B, R, WIDTH)."""
        scores = _scores(regions, batch["phrases"], batch["region_mask"])
        by_box = scores.masked_fill(~batch["phrase_mask"][:, None], _ABSENT).amax(2)
        # "Is there a red bus?" needs every word to be found, not just one.
        by_word = scores.amax(1).masked_fill(~batch["single_words"], -_ABSENT)
        worst_word = torch.minimum(by_word.amin(1, keepdim=True), by_box.amax(1, keepdim=True))
        found = torch.cat([by_box.topk(_BEST_BOXES, 1).values, worst_word], 1)
        counts = (3 * (by_box[..., None] - self.thresholds)).sigmoid().sum(1)
        scene = torch.cat([_centred(found), counts.log1p()], 1)
        shared = scene[:, None].expand(-1, regions.shape[1], -1)
        return self.trust * by_box, _EMPHASIS * torch.cat([_centred(by_box)[..., None], shared], 2)

    def answers(
        self, batch: dict[str, Any], regions: Tensor, question: Tensor, weights: Tensor
    ) -> Tensor:
        """Logits (B, A): each answer's own score, under the weights and at its best box."""
        if (best := batch.get("best_scores")) is None:
            best = self.best_scores(regions, batch["region_mask"])
        with torch.autocast(regions.device.type, enabled=False):
            # A score is linear in a region's scaled embedding and shift, so those are weighed.
            width = self.answer_vectors.shape[1]
            mean = (weights * regions[..., width + 1])[:, None] @ regions
            attended = mean[..., :width] @ self.answer_vectors.T + mean[..., width, None]
        seen = torch.cat([attended.clamp(min=_ABSENT), best[:, None]], 1)
        gates = 2 * self.gate(question).sigmoid()[..., None]
        return (gates * self.answer_trust * _centred(seen)).sum(1)

    def best_scores(self, regions: Tensor, mask: Tensor) -> Tensor:
        """(B, A). They depend on the photo alone, so training takes them once, for its batches."""
        return _scores(regions, self.answer_vectors, mask).amax(1)


def _scores(regions: Tensor, phrases: Tensor, mask: Tensor) -> Tensor:
    with torch.autocast(regions.device.type, enabled=False):  # the scale magnifies any rounding
        scores = phrase_scores(regions, phrases)
    return scores.clamp(min=_ABSENT).masked_fill(~mask[..., None], _ABSENT)


def _centred(scores: Tensor) -> Tensor:
    return (scores - _UNSURE) / 2
