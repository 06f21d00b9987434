"""One visitor's runs and data. Each session has its own bench, and reaches no other."""

import functools
from dataclasses import dataclass, field

from alo.errors import UserError
from alo.lab.experiment import Experiment
from alo.lab.material import world_material
from alo.lab.outcome import Outcome
from alo.lab.own_data import OwnData
from alo.lab.plan import Plan
from alo.lab.waiting import WaitingLine

from . import allowance

EARLIER_RUNS = 5


@functools.cache
def waiting_line() -> WaitingLine:
    return WaitingLine(allowance.current().at_once, allowance.current().waiting)


@dataclass
class Bench:
    own_data: OwnData | None = None
    experiment: Experiment | None = None  # the latest that was started here
    outcome: Outcome | None = None  # the one on show
    number: int = 0  # of the one on show
    earlier: dict[int, Outcome] = field(default_factory=dict)
    overlaid: list[int] = field(default_factory=list)

    def start(self, plan: Plan) -> None:
        """A visitor has one run at a time, so any other of theirs stops."""
        own = self.own_data if plan.settings.data else None
        gather = own.material if own else world_material
        experiment = Experiment(plan, gather, 60 * allowance.current().minutes)
        waiting_line().join(experiment)
        self.show(experiment.outcome)
        self.experiment = experiment

    def show(self, outcome: Outcome) -> None:
        self.stop()
        if self.outcome and self.outcome.steps_done:
            self.earlier[self.number] = self.outcome.curves_only()
        self.earlier = dict(list(self.earlier.items())[-EARLIER_RUNS:])
        self.overlay(self.overlaid)
        self.outcome, self.experiment, self.number = outcome, None, self.number + 1

    def overlay(self, numbers: list[int]) -> None:
        self.overlaid = [number for number in self.earlier if number in numbers]

    def stop(self, reason: str = "") -> None:
        if self.experiment:
            self.experiment.stop(reason)

    def leave(self) -> None:
        """Forget all that was uploaded. A world's run is small, and stays for a page that wakes."""
        self.stop("The page was closed, or lost its connection.")
        self.own_data = None
        if not self.experiment or self.experiment.outcome.plan.settings.data:
            self.experiment = self.outcome = None

    @property
    def place(self) -> int:
        """In the queue, or 0."""
        return waiting_line().place(self.experiment) if self.experiment else 0

    @property
    def laid_over(self) -> dict[int, Outcome]:
        return {number: one for number, one in self.earlier.items() if number in self.overlaid}

    def ended(self) -> Outcome:
        if not self.outcome or not self.outcome.ending:
            raise UserError("No run has ended yet. Press Train, or wait for it to end.")
        return self.outcome
