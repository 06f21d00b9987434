"""A sweep's scores, gathered by seed so that twins can be paired."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from alo import naming
from alo.arms import BASELINE, CONTROL_ARMS
from alo.naming import rank, split_order

MAIN, LAG, REFERENCE, CLIPPING = "main", "lag", "reference", "clipping"
CONTROLS = CONTROL_ARMS
TASKS = tuple(naming.TASKS)
ID, OOD = "id", "ood"
BLIND, AGAINST_PRIOR = REFERENCE_METHODS = ("blind", "against-prior")

# A model trained on sentence 2 or 3 has no ID test set: the later sentences mix both kinds.
_ROLES: dict[str, dict[str, str | None]] = {
    "all": {"all": ID},
    "k1": {"first_sentence": ID, "later_sentences": OOD},
    "k2": {"first_sentence": OOD},
    "k3": {"first_sentence": OOD},
    # `natural` trains on both sides of the shift, so only another data set is new to it.
    "natural": {"test_ood": None, "gqa_tail": OOD},
}
_ROLES_BY_NAME: dict[str, str | None] = {"id": ID, "test_id": ID, "ood": OOD, "test_ood": OOD}


class Setup(NamedTuple):
    """All that twins have in common, but for the seed."""

    task: str
    backbone: str
    method: str
    train_split: str
    optimiser: str = ""
    clip: float = 0.0


@dataclass(frozen=True, eq=False)
class Series:
    """One arm of one set-up on one test set: a score a seed, and means over those runs."""

    study: str
    setup: Setup
    arm: str
    lag: int | None  # None for a baseline
    test_split: str
    scores: Mapping[int, float]
    count: int | None = None
    mean_gamma: float | None = None
    clipped_share: float | None = None
    grad_norm: float | None = None

    @property
    def mean(self) -> float:
        return sum(self.scores.values()) / len(self.scores)

    @property
    def role(self) -> str | None:
        """ID or OOD for the set-up's two headline test sets, and None for the others."""
        return (_ROLES_BY_NAME | _ROLES.get(self.setup.train_split, {})).get(self.test_split)


class Results:
    """Every series of one table. Compared by identity, so that it can be a cache's key."""

    def __init__(self, series: Iterable[Series]) -> None:
        self.series = tuple(series)
        self._tests: dict[tuple[str, Setup, str, int | None], dict[str, Series]] = {}
        for one in self.series:
            tests = self._tests.setdefault((one.study, one.setup, one.arm, one.lag), {})
            tests[one.test_split] = one

    def study(self, name: str) -> list[Series]:
        """A study's series. `main` takes in studies with a name of the user's own."""
        if name == MAIN:
            return [one for one in self.series if one.study not in (LAG, REFERENCE, CLIPPING)]
        return [one for one in self.series if one.study == name]

    def twin(self, series: Series, arm: str = BASELINE) -> Series | None:
        """The same set-up and test set in another arm: from the same study, else from `main`."""
        lag = None if arm == BASELINE else series.lag or 1
        for study in (series.study, MAIN):
            if found := self._tests.get((study, series.setup, arm, lag), {}).get(series.test_split):
                return found
        return None

    def tests(self, series: Series) -> Mapping[str, Series]:
        """The same runs on each of their test sets."""
        return self._tests[series.study, series.setup, series.arm, series.lag]

    def in_role(self, series: Series, role: str) -> Series | None:
        """The same runs on their ID or their OOD test set."""
        return next((one for one in self.tests(series).values() if one.role == role), None)


def run_order(series: Series) -> tuple:
    setup = series.setup
    return (
        rank(naming.TASKS, setup.task),
        rank(naming.TRAIN_SPLITS, setup.train_split),
        rank(naming.BACKBONES, setup.backbone),
        rank(naming.METHODS, setup.method),
        rank(naming.OPTIMISERS, setup.optimiser),
        setup.clip,
        rank(naming.arm_names(), series.arm),
        series.lag or 0,
        series.study,
    )


def display_order(series: Series) -> tuple:
    """By task, training set and test set, so that rows to be compared are neighbours."""
    order = run_order(series)
    return *order[:2], split_order(series.test_split), *order[2:]
