"""Train a world's experiment in another process. Threads of one would share a single core.

The two processes exchange pickles of our own objects, over pipes that nobody else holds.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from alo.experiments.live.experiment import Experiment
from alo.experiments.live.outcome import Outcome
from alo.plugins import load_plugin

_REPORT_SECONDS = 0.25
_IDLE_SECONDS = 300  # then it ends, and gives its memory back


class Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen | None = None
        self._busy = threading.Lock()  # held while it starts, trains or ends
        self._idle: threading.Timer | None = None

    def start(self) -> None:
        """It takes seconds to load, so this returns at once."""
        if self._process is None and self._busy.acquire(blocking=False):
            threading.Thread(target=self._launch, name="worker", daemon=True).start()

    def train(self, experiment: Experiment) -> bool:
        """False, and nothing is done, if the worker is not ready and free."""
        if not self._busy.acquire(blocking=False):
            return False
        try:
            return self._process is not None and self._follow(experiment)
        finally:
            self._rest()

    def _launch(self) -> None:
        paths = [str(Path(__file__).parents[3]), *filter(None, [os.environ.get("PYTHONPATH")])]
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(paths)},
            )
            self._ask(None)
        except (OSError, EOFError):
            self._end()
        finally:
            self._rest()

    def _follow(self, experiment: Experiment) -> bool:
        outcome = experiment.outcome
        plugins = [p.path for arm in outcome.tracks for p in outcome.plan.settings_of(arm).plugins]
        try:
            self._ask(plugins)
            self._ask((outcome.plan, experiment.max_seconds))
            while not outcome.ending:
                _copy(
                    self._ask((experiment.stop_reason or "") if experiment.stopping else None),
                    outcome,
                )
        except Exception:  # whatever it is, those who watch must see an ending
            logging.getLogger(__name__).exception("The training process was lost")
            self._end()
            outcome.message = "The training process ended early. It may have run out of memory."
            outcome.ending = "failed"
        return True

    def _ask(self, message: Any) -> Any:
        assert self._process and self._process.stdin and self._process.stdout
        _send(message, self._process.stdin)
        return pickle.load(self._process.stdout)

    def _rest(self) -> None:
        if self._idle:
            self._idle.cancel()
        if self._process:
            self._idle = threading.Timer(_IDLE_SECONDS, self.close)
            self._idle.daemon = True
            self._idle.start()
        self._busy.release()

    def close(self) -> None:
        with self._busy:
            self._end()

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()


def _copy(source: Outcome, target: Outcome) -> None:
    """The ending comes last, as readers take it to mean that all else is there."""
    changed = ["answers"] * (repr(source.answers) != repr(target.answers))  # they hold arrays
    for name in (*changed, "watched", "tracks", "sample", "seconds", "message", "ending"):
        setattr(target, name, getattr(source, name))


def _send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve(orders: IO[bytes], replies: IO[bytes]) -> None:
    from alo.experiments.live.data import warm_up

    warm_up()
    _send(pickle.load(orders), replies)
    while True:
        for path in pickle.load(orders):
            load_plugin(path)
        _send(None, replies)
        plan, max_seconds = pickle.load(orders)
        experiment = Experiment(plan, max_seconds=max_seconds)
        training = threading.Thread(target=experiment.train)
        training.start()
        _send(None, replies)
        ending = None
        while not ending:
            if (reason := pickle.load(orders)) is not None:
                experiment.stop(reason)
            training.join(_REPORT_SECONDS)
            ending = experiment.outcome.ending
            _send(replace(experiment.outcome, ending=ending), replies)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends it, by closing the pipe
    if sys.platform == "linux":
        os.nice(10)
    pipe, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError):
        _serve(sys.stdin.buffer, pipe)
    os._exit(0)
