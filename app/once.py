"""A class asks the same thing at the same moment, so identical work is done once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from cachetools import LRUCache, cached

# Results are a page and what it was drawn from. They are weighed by the page's characters.
RESULTS: LRUCache[Hashable, Any] = LRUCache(16_000_000, lambda result: 20_000 + len(result[0]))
_READY = threading.Condition()


@cached(RESULTS, key=lambda key, _work: key, condition=_READY)
def once(key: Hashable, work: Callable[[], tuple[str, Any]]) -> tuple[str, Any]:
    """Whoever gives a key that is being worked on waits for that result."""
    return work()


def recall(key: Hashable) -> tuple[str, Any] | None:
    with _READY:
        return RESULTS.get(key)
