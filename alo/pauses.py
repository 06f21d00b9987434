"""Points between a network's layers, at which a server may let someone else go first."""

from collections.abc import Callable
from contextvars import ContextVar

on_pause: ContextVar[Callable[[], None] | None] = ContextVar("on_pause", default=None)


def pause() -> None:
    if listener := on_pause.get():
        listener()
