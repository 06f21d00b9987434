"""Cover it: if a model needs the regions that it weighs most, taking them away must hurt."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import torch
from PIL import Image

from alo.inference.image import best_answers, regions_of
from alo.models import ImageModel
from alo.probes import Progress, unheard
from alo.probes.looking import ask_networks, photo_batch, repeated


def cover_regions(
    models: Sequence[ImageModel], photo: Image.Image, question: str, on_progress: Progress = unheard
) -> list[dict[str, Any]]:
    """`{answers, regions, top, control, controls: {count, changed, hurt_more}}`.

    `top` and `control` are `{regions, answers, probability}`: the indices removed, the best three
    answers then, and the probability left to the first answer. Every set of three other regions
    is tried, and `control` is the one with the median probability. `controls` counts those that
    change the answer, and those that lower its probability at least as far as the top three do.
    With DINOv2 regions, the summary of the whole photo always stays.
    """
    on_progress(0, 1)
    return [
        _cover(model, photo, question, asked)
        for model, asked in zip(models, ask_networks(models, photo, question), strict=True)
    ]


@torch.inference_mode()
def _cover(
    model: ImageModel, photo: Image.Image, question: str, asked: dict[str, Any]
) -> dict[str, Any]:
    batch = photo_batch(model, photo, question)
    top = tuple(region["index"] for region in asked["regions"])
    rest = [index for index in range(len(regions_of(model, photo).boxes)) if index not in top]
    removed = [top, *combinations(rest, 3)]
    batch = repeated(batch, len(removed))
    gone = torch.tensor(removed, device=model.device)
    batch["region_mask"] = batch["region_mask"].scatter(1, gone, False)
    logits = model.network.look(batch)[0].prediction
    answer = model.spec.answers.index(asked["answers"][0]["text"])
    left = logits.softmax(1)[:, answer]

    def case(row: int) -> dict[str, Any]:
        return {
            "regions": list(removed[row]),
            "answers": best_answers(model, logits[row]),
            "probability": float(left[row]),
        }

    controls = torch.argsort(left[1:], stable=True) + 1
    return {
        "answers": asked["answers"],
        "regions": [*asked["regions"], *asked["other_regions"]],
        "top": case(0),
        "control": case(int(controls[len(controls) // 2])),
        "controls": {
            "count": len(controls),
            "changed": int((logits[1:].argmax(1) != answer).sum()),
            "hurt_more": int((left[1:] <= left[0]).sum()),
        },
    }
