"""The models that visitors train, upload or name.

A session holds only tickets, so memory has one bound however many visitors there are.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from cachetools import LRUCache

from alo.errors import UserError

from . import limits

_SMALLEST = 2**20  # bytes: a tiny network still has its modules and its manifest
_lock = threading.Lock()


@dataclass(frozen=True)
class Ticket:
    task: str
    fetch: Callable[[], Any]  # gives the model, or raises `UserError`


def keep(model: Any) -> Ticket:
    """Those that were idle longest make way."""
    key = object()
    with _lock:
        _kept()[key] = model
    return Ticket(model.manifest["task"], partial(_fetch, key, model.manifest["name"]))


def _fetch(key: object, label: str) -> Any:
    with _lock:
        model = _kept().get(key)
    if model is None:
        raise UserError(f"The server no longer holds {label}. Train or add it again.")
    return model


@cache
def _kept() -> LRUCache[object, Any]:
    room = limits.current().own_model_megabytes * 2**20
    return LRUCache(room, lambda model: min(room, _SMALLEST + _bytes(model)))


def _bytes(model: Any) -> int:
    return sum(weights.nbytes for weights in model.network.parameters())
