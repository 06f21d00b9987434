"""The Lesson tab, and the static site that carries it."""

from .tab import build

__all__ = ["build"]
