"""The loss −log p^γ and its gradient, for one answer that has probability p."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from alo.errors import UserError
from alo.report.evidence.chart import ARM_KEYS, Chart, Key, Panel
from alo.report.style import MUTED, Axes

LEAST = 0.01  # of p and of γ
_AS_PRINTED = Key("As the paper’s Eq. 19 has it", MUTED, "D", filled=False)
_Curve = tuple[Key, Callable[[Any], Any]]


def loss_chart(p: float, gamma: float) -> Chart:
    if not all(isinstance(value, int | float) and LEAST <= value <= 1 for value in (p, gamma)):
        raise UserError(f"Give p and γ as numbers from {LEAST} to 1.")
    plain, loose = ARM_KEYS["baseline"], ARM_KEYS["alo"]
    losses: list[_Curve] = [(plain, lambda p: -np.log(p)), (loose, lambda p: -gamma * np.log(p))]
    pushes: list[_Curve] = [
        (plain, lambda p: 1 - p),
        (loose, lambda p: gamma * (1 - p)),
        (_AS_PRINTED, lambda p: 1 - p**gamma),
    ]
    note = (
        f"The loss is {abs(np.log(p)):.3f} without ALO and {abs(gamma * np.log(p)):.3f} with it. "
        f"The gradient on the right answer’s logit has size 1 − p = {1 - p:.3f} without ALO and "
        f"γ(1 − p) = {gamma * (1 - p):.3f} with it: a shorter step in the same direction. "
        f"The paper’s Eq. 19 uses 1 − p^γ = {1 - p**gamma:.3f}."
    )
    panels = [
        Panel("Loss", partial(_draw, losses, p)),
        Panel("Gradient on the right answer’s logit", partial(_draw, pushes, p)),
    ]
    title = f"−log p^γ at p = {p:g} and γ = {gamma:g}"
    return Chart(title, note, [plain, loose, _AS_PRINTED], panels)


def _draw(curves: Sequence[_Curve], p: float, axes: Axes) -> None:
    every_p = np.linspace(LEAST, 1, 200)
    for key, curve in curves:
        line = "-" if key.filled else "--"
        axes.plot(every_p, curve(every_p), line, color=key.colour, linewidth=2)
        axes.plot(p, curve(p), clip_on=False, zorder=3, **key.style)
    axes.set(xlim=(0, 1), ylim=(0, None), xlabel="p, the right answer’s probability")
