"""The errors that are meant for the person at the keyboard."""


class UserError(ValueError):
    """A mistake that the user can mend. The message is one line that says how."""


class MissingTrunkError(UserError):
    """A pretrained trunk is neither on this machine nor within reach."""


class DivergedError(UserError):
    """Training met a loss or a gradient that is not a finite number."""

    @classmethod
    def at(cls, step: int) -> "DivergedError":
        return cls(
            f"Training diverged at step {step}: the loss or its gradient is no longer a finite "
            "number. Lower the rate, or clip the gradient."
        )
