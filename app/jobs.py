"""The one queue for long work: live runs and probes. Each job has a thread of its own."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from alo.errors import UserError
from alo.experiments.live.experiment import Experiment
from alo.probes import Progress

_THREAD_COUNT = threading.Lock()


class Stopped(Exception):
    """Raised inside a job that nobody waits for any more."""


class Job:
    def __init__(self) -> None:
        self.share = 0.0  # of the work that is done
        self.stopping = False
        self.outcome: Future[Any] = Future()


class JobQueue:
    """First come, first served. A job that reports after its `seconds` goes to the back."""

    def __init__(self, at_once: int, waiting: float = math.inf, seconds: float = math.inf) -> None:
        self._at_once, self._room, self._seconds = at_once, at_once + waiting, seconds
        self._jobs: list[Job | Experiment] = []  # those at the front are running
        self._moved = threading.Condition()

    def start(self, work: Callable[[Progress], Any]) -> Job:
        job, ends = Job(), 0.0

        def report(done: int, total: int) -> None:
            nonlocal ends
            job.share = done / total
            if ends and time.monotonic() >= ends:
                with self._moved:
                    self._jobs.append(self._jobs.pop(self._jobs.index(job)))
                    self._moved.notify_all()
                self._wait(job)
                ends = 0.0
            if job.stopping:
                raise Stopped
            ends = ends or time.monotonic() + self._seconds

        def run() -> None:
            try:
                report(0, 1)
                job.outcome.set_result(work(report))
            except Exception as error:  # raised again for whoever waits
                job.outcome.set_exception(error)

        self._enter(job, run, daemon=True)
        return job

    def join(self, experiment: Experiment) -> threading.Thread:
        def run() -> None:
            if not experiment.stopping:
                use_one_core()
                give_way()
            experiment.train()

        return self._enter(experiment, run, daemon=False)

    def place(self, experiment: Job | Experiment) -> int:
        """1 for the next to start. 0 for one that is running, or has ended."""
        with self._moved:
            waiting = self._jobs[self._at_once :]
        return waiting.index(experiment) + 1 if experiment in waiting else 0

    def _enter(self, job: Job | Experiment, run: Callable[[], None], daemon: bool) -> Any:
        def serve() -> None:
            try:
                self._wait(job)
                run()
            finally:
                with self._moved:
                    self._jobs.remove(job)
                    self._moved.notify_all()

        with self._moved:
            if len(self._jobs) >= self._room:
                raise UserError("Too many runs are waiting. Try again in a minute.")
            self._jobs.append(job)
        thread = threading.Thread(target=serve, name="job", daemon=daemon)
        thread.start()
        return thread

    def _wait(self, job: Job | Experiment) -> None:
        with self._moved:
            while self.place(job) and not job.stopping:
                self._moved.wait(0.2)


def use_one_core() -> None:
    """In this thread alone: torch also makes the last count set the default of new threads."""
    import torch

    with _THREAD_COUNT, ThreadPoolExecutor(1) as other:
        usual = torch.get_num_threads()
        torch.set_num_threads(1)
        other.submit(torch.set_num_threads, usual).result()


def give_way() -> None:
    """For good, this thread gets what CPU comparisons leave. Only Linux ranks threads."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + 10)
