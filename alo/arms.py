"""The arms that come with ALO Lab: ways to scale each step's loss. A plug-in adds others."""

from collections.abc import Sequence
from typing import Any

from alo.plugins import scaling_rule
from alo.registry import RULES

BASELINE, ALO = TWINS = ("baseline", "alo")


@scaling_rule(BASELINE, label="Baseline")
def baseline() -> float:
    return 1.0


@scaling_rule(ALO, label="ALO", is_late=lambda settings: settings.timing == "late")
def adaptive_loose(losses: list[float], *, settings: Any, epoch_steps: int) -> float:
    from alo.loss import AdaptiveLooseLoss

    step = len(losses) - 1
    first = step - step % epoch_steps if settings.reset_each_epoch else 0
    loose = AdaptiveLooseLoss(settings.lag, settings.cap, settings.timing)
    loose.recall(losses[first:step])
    return loose.peek(losses[step])


@scaling_rule("constant-gamma", label="Constant γ")
def constant_gamma(*, alo_gammas: Any) -> float:
    return alo_gammas.mean()


@scaling_rule("shuffled-gamma", label="Shuffled γ")
def shuffled_gamma(*, alo_gammas: Any, settings: Any) -> Sequence[float]:
    import numpy as np

    return np.random.default_rng(settings.seed).permutation(alo_gammas).tolist()


def is_control(arm: str) -> bool:
    """A control is made from the γ values of its finished ALO twin."""
    return arm in RULES and "alo_gammas" in RULES[arm].needs


def arm_label(arm: str) -> str:
    """An arm whose plug-in is not loaded goes by its name."""
    return RULES[arm].label if arm in RULES else arm


ARMS = tuple(name for name, rule in RULES.items() if rule.target.__module__ == __name__)
CONTROL_ARMS = tuple(filter(is_control, ARMS))
