"""The γ of each step, for each arm of an experiment."""

from collections.abc import Sequence

import numpy as np

from alo.errors import UserError
from alo.loss import AdaptiveLooseLoss
from alo.settings import Settings

CONTROL_ARMS = ("constant-gamma", "shuffled-gamma")


class Scaling:
    """ALO makes γ from the losses. Every other arm follows a plan that is fixed beforehand."""

    def __init__(self, settings: Settings, steps: int, gammas: Sequence[float] | None) -> None:
        self.loose = AdaptiveLooseLoss(settings.lag, settings.cap, settings.timing)
        self.plan = None if settings.arm == "alo" else np.ones(steps)
        if settings.arm in CONTROL_ARMS:
            if gammas is None or len(gammas) != steps:
                raise UserError(f"A control needs the {steps} γ values of its finished ALO twin.")
            # As steps.csv rounds them, so that it does not matter where they were read.
            twin = np.array(gammas, dtype=np.float32).astype(np.float64)
            shuffled = np.random.default_rng(settings.seed).permutation(twin)
            self.plan = (
                shuffled if settings.arm == "shuffled-gamma" else np.full(steps, twin.mean())
            )

    @property
    def needs_loss(self) -> bool:
        """Whether a step's γ depends on that same step's loss."""
        return self.plan is None and self.loose.timing == "same-step"

    def gamma(self, step: int, loss: float | None) -> float:
        """For the step with this index, from 0."""
        return self.loose.peek(loss) if self.plan is None else float(self.plan[step])

    def remember(self, loss: float) -> None:
        if self.plan is None:
            self.loose.update(loss)
