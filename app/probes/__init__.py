"""Experiments at the end of the two comparison tabs."""

from .panel import build_passages, build_photos

__all__ = ["build_passages", "build_photos"]
