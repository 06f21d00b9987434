"""The errors that are meant for the person at the keyboard."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_OUT_OF_MEMORY = ("can't allocate memory", "out of memory")
_CAUSES = {
    errno.ENOSPC: "The disk is full{}. Free some space",
    errno.EDQUOT: "The disk quota is used up{}. Free some space",
    errno.EROFS: "The disk is read-only{}. Choose another place; $ALO_CACHE moves the cache",
    errno.EACCES: "Permission is denied{}. Choose another place; $ALO_CACHE moves the cache",
}


class UserError(ValueError):
    """A mistake that the user can mend. The message is one line that says how."""


class MissingTrunkError(UserError):
    """A pretrained trunk is neither on this machine nor within reach."""


class EmptySplitError(UserError):
    """No training question falls in the chosen split."""


class DivergedError(UserError):
    """Training met a loss or a gradient that is not a finite number."""

    @classmethod
    def at(cls, step: int) -> "DivergedError":
        return cls(
            f"Training diverged at step {step}: the loss or its gradient is no longer a finite "
            "number. Lower the rate, or clip the gradient."
        )


def machine_fault(error: BaseException) -> str:
    """One line if the cause is a disk or the memory, or else nothing."""
    code = error.errno if isinstance(error, OSError) else None
    by_torch = isinstance(error, RuntimeError) and any(one in str(error) for one in _OUT_OF_MEMORY)
    if by_torch or isinstance(error, MemoryError) or code == errno.ENOMEM:
        return "The machine ran out of memory. Use a smaller batch or input, or run less at once."
    if isinstance(error, OSError) and code in _CAUSES:
        return _CAUSES[code].format(f" at {error.filename}" * bool(error.filename)) + "."
    return ""


@contextmanager
def explained() -> Iterator[None]:
    """Turn a fault of the machine into a `UserError` that names it."""
    try:
        yield
    except (OSError, MemoryError, RuntimeError) as error:
        if cause := machine_fault(error):
            raise UserError(cause) from error
        raise
