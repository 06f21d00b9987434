"""What a visitor has asked a probe to do, and the doing of it."""

import threading
from dataclasses import dataclass, replace
from typing import Any

from cachetools import LRUCache

from alo.inference.comparison import Column, Comparison
from alo.probes import Progress
from alo.probes.running import Finding, run_probe

from .. import models, photo_store
from ..columns import Columns


@dataclass(frozen=True)
class Plan:
    probe: str | None
    subject: str  # the passage, or a key of `photo_store`
    question: str
    left: str
    right: str
    answer: str = ""
    rank: int = 1
    raw: bool = True  # whether the rank is in the raw ranking

    @property
    def options(self) -> dict[str, Any]:
        options: dict[Any, Any] = {
            "position": {"answer": self.answer},
            "words": {"rank": self.rank, "ranking": "answers" if self.raw else "distinct"},
        }
        return options.get(self.probe, {})


@dataclass(frozen=True)
class Outcome:
    """A finding less its photo, which a session must not hold."""

    plan: Plan
    columns: tuple[Column, ...]

    def finding(self, task: str) -> Finding:
        found = Comparison(self.plan.subject, self.plan.question, self.columns)
        if task == "image":
            photo = photo_store.fetch(self.plan.subject)
            found = replace(
                found, subject=photo.image, credit=photo.credit, full_size=photo.full_size
            )
        return Finding(str(self.plan.probe), found)


# A class clicks the same probe on the same example. Only shipped models' outcomes are shared.
_known: LRUCache[tuple, tuple[Column, ...]] = LRUCache(128)
_lock = threading.Lock()


def recall(plan: Plan, own: models.OwnModels) -> Outcome | None:
    with _lock:
        columns = _known.get(_key(plan, own))
    return Outcome(plan, columns) if columns else None


def carry_out(plan: Plan, columns: Columns, own: models.OwnModels, report: Progress) -> Outcome:
    if known := recall(plan, own):  # someone ahead in the line asked the same
        return known
    query = columns.read(plan.subject, plan.question, plan.left, plan.right, own)
    titles = [name if name in own else "" for name in query.names]
    finding = run_probe(
        str(plan.probe), query.models, query.subject, query.question, titles, report, **plan.options
    )
    outcome = Outcome(plan, tuple(finding.comparison.columns))
    if key := _key(plan, own):
        with _lock:
            _known[key] = outcome.columns
    return outcome


def _key(plan: Plan, own: models.OwnModels) -> tuple:
    if plan.left in own or plan.right in own:
        return ()
    return plan.probe, plan.subject, plan.question, plan.left, plan.right, *plan.options.values()
