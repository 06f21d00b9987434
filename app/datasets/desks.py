"""Each visitor's data set and scores. A session holds only a key, so memory has one bound."""

import threading
import uuid
from dataclasses import dataclass, field
from functools import cache

from cachetools import LRUCache

from alo.errors import UserError
from alo.review.material import Material
from alo.review.results import Group, Review

from .. import limits

_SMALLEST = 2**20  # bytes: a desk with a shared sample still holds rows and thumbnails
_lock = threading.Lock()


@dataclass(frozen=True)
class View:
    """Which examples the table lists."""

    filter: str = "all"
    group: Group | None = None
    page: int = 0


@dataclass
class Desk:
    material: Material
    review: Review | None = None
    wanted: int = 0  # the questions that the review is to have; Stop lowers it
    view: View = field(default_factory=View)

    def scored(self) -> Review:
        if self.review is None or not self.review.rows:
            raise UserError("Nothing is scored yet. Pick two models and press Score.")
        return self.review


def keep(material: Material) -> str:
    """Start a desk and return its key. Those that were idle longest make way."""
    key = uuid.uuid4().hex
    with _lock:
        _desks()[key] = Desk(material)
    return key


def fetch(key: str | None) -> Desk:
    with _lock:
        desk = _desks().get(key)
    if desk is None:
        gone = "The server no longer holds that data set. Upload it again."
        raise UserError(gone if key else "Upload a data set or pick a sample first.")
    return desk


def drop(key: str | None) -> None:
    with _lock:
        if desk := _desks().pop(key, None):
            desk.wanted, desk.review = 0, None


@cache
def _desks() -> LRUCache[str | None, Desk]:
    room = limits.current().stored_megabytes * 2**20 // 2
    return LRUCache(room, lambda desk: min(room, max(_SMALLEST, desk.material.size)))
