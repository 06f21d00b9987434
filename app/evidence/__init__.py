"""The Evidence tab: does ALO help?"""

from .tab import build

__all__ = ["build"]
