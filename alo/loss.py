"""Adaptive Loose Optimization (Ma et al., arXiv 2305.03971) as a wrapper for any scalar loss."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

TIMINGS = ("same-step", "late")


class AdaptiveLooseLoss(nn.Module):
    """Scale a loss by γ = min(earlier loss / later loss, cap). γ gets no gradient.

    Args:
        lag: how many steps apart the two losses are.
        cap: the largest γ. It is also used while there is too little history, and when either
            loss is zero or negative.
        timing: "same-step" compares this loss with the one `lag` steps ago. "late" sums losses
            in blocks of `lag` steps, and uses the ratio of the last two blocks for the next.

    A NaN or infinite loss is scaled by `cap` and not remembered, so it cannot spoil later steps.
    Nothing is remembered in `eval()` mode either.
    """

    def __init__(self, lag: int = 1, cap: float = 0.999, timing: str = "same-step") -> None:
        super().__init__()
        if isinstance(lag, bool) or not isinstance(lag, int) or lag < 1:
            raise ValueError(f"lag is {lag!r}, expected a whole number of at least 1")
        if not 0 < cap <= 1:
            raise ValueError(f"cap is {cap!r}, expected a number above 0 and at most 1")
        if timing not in TIMINGS:
            raise ValueError(f"timing is {timing!r}, expected one of {TIMINGS}")
        self.lag, self.cap, self.timing = lag, cap, timing
        self.gamma = cap
        self._history: list[float] = []

    def forward(self, loss: Tensor) -> Tensor:
        if loss.numel() != 1:
            raise ValueError(f"loss has shape {tuple(loss.shape)}, expected a scalar")
        raw = loss.item()
        return loss * (self.update(raw) if self.training else self.peek(raw))

    def peek(self, loss: float | None = None) -> float:
        """The γ that this loss would get. Late timing needs no loss."""
        if self.timing == "late":
            if len(self._history) < 2 * self.lag:
                return self.cap
            earlier = sum(self._history[: self.lag])
            later = sum(self._history[self.lag : 2 * self.lag])
        elif loss is None:
            raise ValueError("same-step timing needs this step's loss")
        elif len(self._history) < self.lag:
            return self.cap
        else:
            earlier, later = self._history[-self.lag], loss
        return min(earlier / later, self.cap) if earlier > 0 and 0 < later < math.inf else self.cap

    def update(self, loss: float) -> float:
        """Remember one optimiser step's raw loss, and return that step's γ."""
        if not math.isfinite(loss):
            self.gamma = self.cap
            return self.gamma
        self.gamma = self.peek(loss)
        self._history.append(loss)
        if self.timing == "same-step":
            del self._history[: -self.lag]
        elif len(self._history) >= 3 * self.lag:
            del self._history[: self.lag]
        return self.gamma

    def recall(self, losses: Sequence[float]) -> None:
        """Take the history that `update` would have made of these finite losses."""
        blocks = len(losses) // self.lag
        first = (blocks - 2) * self.lag if self.timing == "late" else len(losses) - self.lag
        self._history = list(losses[max(first, 0) :])

    def reset(self) -> None:
        """Forget the history."""
        self.gamma = self.cap
        self._history.clear()

    # A tensor, so that safetensors can store it; extra state, so that `.half()` cannot round it.
    def get_extra_state(self) -> Tensor:
        return torch.tensor([self.gamma, *self._history], dtype=torch.float64)

    def set_extra_state(self, state: Tensor) -> None:
        self.gamma, *self._history = state.tolist()

    def extra_repr(self) -> str:
        return f"lag={self.lag}, cap={self.cap}, timing={self.timing!r}"
