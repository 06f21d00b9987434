"""What RUBi's and CF's question-only branch says, and what CF subtracts for it."""

from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image

from alo.errors import UserError
from alo.inference.image import best_answers
from alo.models import ImageModel
from alo.probes import Progress, unheard
from alo.probes.looking import ask_networks, photo_batch

_ANSWERS = 4


class NoBranchError(UserError):
    """None of the models has a question-only branch."""


def split_effects(
    models: Sequence[ImageModel], photo: Image.Image, question: str, on_progress: Progress = unheard
) -> list[dict[str, Any]]:
    """`{answers, question_only, fused, effects: [{text, te, nde, tie, logit}]}`.

    The first three are the best answers of the model, of its branch, and of TE. `effects` has
    logits, where TIE = TE − NDE. RUBi subtracts nothing, so its `nde` and `tie` are None, and
    it answers by `logit`, which is TE without the branch's mask.
    A model with no branch has only `answers`.
    """
    on_progress(0, 1)
    asked = ask_networks(models, photo, question)
    results = [
        {"answers": own["answers"]} | _split(model, photo, question)
        for model, own in zip(models, asked, strict=True)
    ]
    if not any("effects" in result for result in results):
        raise NoBranchError("A plain model has no question-only branch. Pick RUBi or CF.")
    return results


@torch.inference_mode()
def _split(model: ImageModel, photo: Image.Image, question: str) -> dict[str, Any]:
    effects = model.network.look(photo_batch(model, photo, question))[0]
    if effects.question is None:
        return {}
    # The branch learns to answer through this head. Before it, its logits are only a mask.
    alone = model.network.method.question_branch.loss_head(effects.question)[0]
    total, final = effects.total[0], effects.prediction[0]
    direct = None if effects.direct is None else effects.direct[0]
    series = [final, total, alone, *([] if direct is None else [direct])]
    ranked = torch.argsort(-torch.stack(series), dim=1, stable=True)
    shown = list(dict.fromkeys(ranked[:, :_ANSWERS].T.flatten().tolist()))[:_ANSWERS]
    return {
        "question_only": best_answers(model, alone),
        "fused": best_answers(model, total),
        "effects": [
            {
                "text": model.spec.answers[index],
                "te": float(total[index]),
                "nde": None if direct is None else float(direct[index]),
                "tie": None if direct is None else float(final[index]),
                "logit": float(final[index]) if direct is None else None,
            }
            for index in shown
        ],
    }
