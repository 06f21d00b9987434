"""Experiments wait their turn, first come first served, and each trains in its own thread."""

import threading

from alo.errors import UserError
from alo.lab.experiment import Experiment
from alo.lab.one_core import give_way, use_one_core


class WaitingLine:
    def __init__(self, at_once: int, waiting: int) -> None:
        self._at_once, self._room = at_once, at_once + waiting
        self._line: list[Experiment] = []  # those at the front are training
        self._moved = threading.Condition()

    def join(self, experiment: Experiment) -> threading.Thread:
        with self._moved:
            if len(self._line) >= self._room:
                raise UserError("Too many runs are waiting. Try again in a minute.")
            self._line.append(experiment)
        thread = threading.Thread(target=self._serve, args=[experiment], name="experiment")
        thread.start()
        return thread

    def place(self, experiment: Experiment) -> int:
        """1 for the next to start. 0 for one that is training, or has ended."""
        with self._moved:
            waiting = self._line[self._at_once :]
        return waiting.index(experiment) + 1 if experiment in waiting else 0

    def _serve(self, experiment: Experiment) -> None:
        try:
            with self._moved:
                while self.place(experiment) and not experiment.stopping:
                    self._moved.wait(0.2)
            if not experiment.stopping:
                use_one_core()
                give_way()
            experiment.train()
        finally:
            with self._moved:
                self._line.remove(experiment)
                self._moved.notify_all()
