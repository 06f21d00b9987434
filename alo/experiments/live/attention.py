"""Score attention itself, where the right region is known."""

from collections.abc import Mapping

import numpy as np
import torch

from alo.models import ImageModel
from alo.models.image_inputs import ImageInputs
from alo.training.sources import HeldOut


@torch.inference_mode()
def attention_score(model: ImageModel, held: HeldOut, right_regions: Mapping[str, int]) -> float:
    """How often the right region is the heaviest, from 0 to 100."""
    assert held.regions is not None
    examples = held.examples
    batch = ImageInputs(model, examples, held.regions).batch(np.arange(len(examples)))
    heaviest = model.network.look(batch)[1].argmax(1).numpy()
    return 100 * float(np.mean(heaviest == [right_regions[one.id] for one in examples]))
