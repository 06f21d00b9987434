"""One visitor's runs and data. Each session has its own state, and reaches no other."""

import functools
from dataclasses import dataclass, field

from alo.errors import UserError
from alo.experiments.live.data import world_data
from alo.experiments.live.experiment import Experiment
from alo.experiments.live.outcome import Outcome
from alo.experiments.live.own_data import OwnData
from alo.experiments.live.plan import Plan

from .. import limits
from ..jobs import JobQueue

EARLIER_RUNS = 5
UPLOADED_RUNS = 3  # kept whole, with their weights


@functools.cache
def queue() -> JobQueue:
    return JobQueue(limits.current().at_once, limits.current().waiting)


@dataclass
class TrainState:
    own_data: OwnData | None = None
    experiment: Experiment | None = None  # the latest that was started here
    outcome: Outcome | None = None  # the one on show
    number: int = 0  # of the one on show
    earlier: dict[int, Outcome] = field(default_factory=dict)
    overlaid: list[int] = field(default_factory=list)
    uploads: dict[int, Outcome] = field(default_factory=dict)
    _latest: int = 0

    def start(self, plan: Plan) -> None:
        """A visitor has one run at a time, so any other of theirs stops."""
        own = self.own_data if plan.settings.data else None
        gather = own.training_data if own else world_data
        experiment = Experiment(plan, gather, 60 * limits.current().minutes)
        queue().join(experiment)
        self.show(experiment.outcome)
        self.experiment = experiment

    def add_upload(self, outcome: Outcome) -> None:
        self.show(outcome)
        self.uploads = dict([*self.uploads.items(), (self.number, outcome)][-UPLOADED_RUNS:])

    def show_upload(self, number: int) -> None:
        if number not in self.uploads:
            raise UserError("That run is no longer here. Upload its zip again.")
        self.show(self.uploads[number], number)

    def show(self, outcome: Outcome, number: int = 0) -> None:
        self.stop()
        if self.outcome and self.outcome.steps_done:
            self.earlier[self.number] = self.outcome.curves_only()
        self.earlier.pop(number, None)
        self.earlier = dict(list(self.earlier.items())[-EARLIER_RUNS:])
        self.overlay(self.overlaid)
        self._latest += not number
        self.outcome, self.experiment, self.number = outcome, None, number or self._latest

    def overlay(self, numbers: list[int]) -> None:
        self.overlaid = [number for number in self.earlier if number in numbers]

    def stop(self, reason: str = "") -> None:
        if self.experiment:
            self.experiment.stop(reason)

    def leave(self) -> None:
        """Forget all that was uploaded. A world's run is small, and stays for a page that wakes."""
        self.stop("The page was closed, or lost its connection.")
        self.own_data, self.uploads = None, {}
        if not self.experiment or self.experiment.outcome.plan.settings.data:
            self.experiment = self.outcome = None

    @property
    def place(self) -> int:
        """In the queue, or 0."""
        return queue().place(self.experiment) if self.experiment else 0

    @property
    def laid_over(self) -> dict[int, Outcome]:
        return {number: one for number, one in self.earlier.items() if number in self.overlaid}

    def ended(self) -> Outcome:
        if not self.outcome or not self.outcome.ending:
            raise UserError("No run has ended yet. Press Train, or wait for it to end.")
        return self.outcome
