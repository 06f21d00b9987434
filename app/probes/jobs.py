"""Probes run in threads of their own, so that the page can show progress and stop them."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from alo.probes import Progress


class Stopped(Exception):
    """Raised inside a probe that nobody waits for any more."""


class Line:
    """First come, first served. A job that has had its `seconds` goes to the back."""

    def __init__(self, at_once: int, seconds: float) -> None:
        self._at_once, self._seconds = at_once, seconds
        self._jobs: list[Job] = []  # those at the front are running
        self._moved = threading.Condition()

    def start(self, work: Callable[[Progress], Any]) -> "Job":
        job = Job()
        with self._moved:
            self._jobs.append(job)
        threading.Thread(target=self._serve, args=[job, work], name="probe", daemon=True).start()
        return job

    def place(self, job: "Job") -> int:
        """1 for the next to start. 0 for one that is running, or has ended."""
        with self._moved:
            waiting = self._jobs[self._at_once :]
        return waiting.index(job) + 1 if job in waiting else 0

    def _serve(self, job: "Job", work: Callable[[Progress], Any]) -> None:
        ends: float

        def report(done: int, total: int) -> None:
            nonlocal ends
            job.share = done / total
            if job.stopping.is_set():
                raise Stopped
            if time.monotonic() >= ends:
                with self._moved:
                    self._jobs.append(self._jobs.pop(self._jobs.index(job)))
                    self._moved.notify_all()
                ends = self._take_turn(job)

        try:
            ends = self._take_turn(job)
            job.outcome.set_result(work(report))
        except Exception as error:  # raised again for whoever waits
            job.outcome.set_exception(error)
        finally:
            with self._moved:
                self._jobs.remove(job)
                self._moved.notify_all()

    def _take_turn(self, job: "Job") -> float:
        """Wait for it, and return the time at which it ends."""
        with self._moved:
            while self.place(job) and not job.stopping.is_set():
                self._moved.wait(0.2)
        if job.stopping.is_set():
            raise Stopped
        return time.monotonic() + self._seconds


class Job:
    def __init__(self) -> None:
        self.share = 0.0  # of the work that is done
        self.stopping = threading.Event()
        self.outcome: Future[Any] = Future()
