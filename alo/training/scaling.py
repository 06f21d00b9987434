"""The γ of each step, from the rule of the run's arm."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from alo.arms import is_control
from alo.errors import DivergedError, UserError
from alo.plugins import fault_in
from alo.registry import RULES
from alo.settings import Settings


class Scaling:
    """A rule that takes no losses gives a `plan`, which is fixed before the first step."""

    needs_loss = False  # whether a step's γ depends on that same step's loss

    def __init__(
        self, settings: Settings, steps: int, gammas: Sequence[float] | None, epoch_steps: int = 0
    ) -> None:
        self._rule = rule = RULES[settings.arm]
        if is_control(settings.arm) and (gammas is None or len(gammas) != steps):
            raise UserError(f"A control needs the {steps} γ values of its finished ALO twin.")
        # As steps.csv rounds them, so that it does not matter where they were read.
        twin = np.array(gammas if gammas is not None else (), dtype=np.float32).astype(np.float64)
        given = {"settings": settings, "epoch_steps": epoch_steps or steps, "alo_gammas": twin}
        self._arguments = {name: given[name] for name in rule.needs if name in given}
        self._arguments |= settings.options_of(rule)
        self.losses: list[float] = []
        self.plan = None if "losses" in rule.needs else self._ask(steps)
        self.needs_loss = self.plan is None and not (rule.is_late and rule.is_late(settings))

    def gamma(self, step: int, loss: float | None) -> float:
        """For the step with this index, from 0."""
        if self.plan is not None:
            return float(self.plan[step])
        if loss is not None and not math.isfinite(loss):
            raise DivergedError.at(step + 1)
        return float(self._ask(1, [*self.losses, math.nan if loss is None else loss])[0])

    def remember(self, loss: float) -> None:
        self.losses.append(loss)

    def _ask(self, count: int, *losses: list[float]) -> np.ndarray:
        rule = self._rule
        try:
            answer: Any = rule.target(*losses, **self._arguments)
        except Exception as error:
            if rule.plugin is None:
                raise
            raise UserError(fault_in(rule.plugin, error)) from error
        try:
            gammas = np.full(count, answer, dtype=np.float64)
        except (TypeError, ValueError):
            gammas = np.full(count, math.nan)
        if not ((gammas >= 0) & (gammas < math.inf)).all():
            raise UserError(
                f"The rule {rule.name} gave {answer!r:.40} at step {len(self.losses) + 1}. "
                "γ must be a finite number, 0 or more."
            )
        return gammas
