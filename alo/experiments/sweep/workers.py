"""Train a sweep's runs in several processes.

A worker claims a run by its lock file. Each starts at its own place in the list and moves on in
order, so it seldom has to load other data, and several sweeps can share one folder.
"""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from alo.arms import is_control
from alo.checkpoints.catalog import STEPS
from alo.checkpoints.steps import read_steps
from alo.errors import DivergedError, UserError
from alo.plugins import load_plugin
from alo.settings import Settings
from alo.training.folder import is_finished

if TYPE_CHECKING:
    from alo.training.run import Run

Plan = Mapping[Path, Settings]
Starter = Callable[[Settings, Path, Sequence[float] | None], "Run"]

_stop: Any = None  # in a worker: the event that ends the sweep


def usable_cores() -> int:
    """Those that a container or a scheduler lets us use."""
    import joblib

    cores = int(joblib.cpu_count())  # it heeds this process's affinity, and a container's quota
    if (given := os.environ.get("SLURM_CPUS_PER_TASK", "")).isdecimal():
        return min(cores, int(given) or cores)
    return cores


def default_workers(runs: Iterable[Settings]) -> int:
    """Processes on one GPU only take turns, but a second can train while the first reads data."""
    import torch

    cores = usable_cores()
    on_gpu = any(run.device in ("auto", "cuda") for run in runs) and torch.cuda.is_available()
    return min(cores, 2 * torch.cuda.device_count()) if on_gpu else cores


def train_all(
    plan: Plan,
    workers: int,
    should_stop: Callable[[], bool],
    on_progress: Callable[[int], Any],
    start: Starter | None = None,
    after: Mapping[Path, Sequence[Path]] | None = None,
) -> dict[Path, str]:
    """Train what is unfinished, until `should_stop()`. Returns the reason of each diverged run.

    Args:
        start: makes each run, in a worker. With it, runs are taken strictly in the plan's order.
        after: for a run, those that must have ended before it starts.
    """
    left = {folder: settings for folder, settings in plan.items() if not is_finished(folder)}
    if not left:
        return {}
    folders = {settings: folder for folder, settings in plan.items()}
    twins = {
        folder: folders.get(settings.but(arm="alo"))
        for folder, settings in left.items()
        if is_control(settings.arm)
    }
    # A control takes its γ values from its twin.
    waits = {folder: [twins.get(folder), *(after or {}).get(folder, ())] for folder in left}
    workers = min(workers, len(left))
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    given = (stop, {plugin.path for settings in left.values() for plugin in settings.plugins})
    with ProcessPoolExecutor(workers, context, _prepare, given, max_tasks_per_child=1) as pool:
        jobs = [pool.submit(_work, left, twins, waits, start, n, workers) for n in range(workers)]
        try:
            while True:
                done, running = wait(jobs, timeout=0.5)
                on_progress(sum(map(is_finished, plan)))
                if not running:
                    break
                if should_stop() or any(job.exception() for job in done):
                    stop.set()
            return {folder: reason for job in jobs for folder, reason in job.result().items()}
        except BrokenProcessPool:
            raise UserError(
                "A worker was killed, perhaps for lack of memory. Run again with fewer --workers."
            ) from None
        finally:
            stop.set()


def _prepare(stop: Any, plugins: Iterable[Path]) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and tells everyone
    os.dup2(2, 1)  # standard output belongs to the parent's result
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    for path in plugins:
        load_plugin(path)


def _stopping() -> bool:
    parent = multiprocessing.parent_process()
    return _stop.is_set() or (parent is not None and not parent.is_alive())


def _work(
    plan: Plan,
    twins: Mapping[Path, Path | None],
    waits: Mapping[Path, Sequence[Path | None]],
    start: Starter | None,
    number: int,
    workers: int,
) -> dict[Path, str]:
    _take_a_gpu(number)
    order = sorted(plan, key=lambda f: (plan[f].data, plan[f].train_split, f in twins))
    first = number * len(order) // workers
    queue = list(plan) if start else order[first:] + order[:first]
    diverged = {}
    while queue and not _stopping():
        ready = (f for f in queue if not any(_pending(other, queue) for other in waits[f]))
        if (folder := next(ready, None)) is None:
            time.sleep(0.5)
            continue
        queue.remove(folder)
        try:
            with _lock(folder):
                if not is_finished(folder):
                    _train(plan[folder], folder, twins.get(folder), start or _start)
        except Timeout:
            continue
        except DivergedError as error:
            diverged[folder] = str(error)
    if _stopping() and not _stop.is_set():
        os._exit(1)  # the parent was killed, so nobody would end this process
    return diverged


def _pending(twin: Path | None, queue: list[Path]) -> bool:
    if twin is None or is_finished(twin):
        return False
    try:
        with _lock(twin):
            return twin in queue
    except Timeout:
        return True


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.parent / ".locks" / folder.name, timeout=0.05)


def _start(settings: Settings, folder: Path, gammas: Sequence[float] | None) -> "Run":
    from alo.training.run import Run

    return Run(settings, folder, resume=True, gammas=gammas)


def _train(settings: Settings, folder: Path, twin: Path | None, start: Starter) -> None:
    known = twin is not None and is_finished(twin)
    gammas = [record.gamma for record in read_steps(twin / STEPS)] if twin and known else None
    run = start(settings, folder, gammas)
    for _ in run.steps():
        if _stopping():
            run.save()
            return
    run.finish()


def _take_a_gpu(number: int) -> None:
    import torch

    if (count := torch.cuda.device_count()) > 1:  # counting does not yet bind this process to one
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        names = visible.split(",") if visible else [str(index) for index in range(count)]
        os.environ["CUDA_VISIBLE_DEVICES"] = names[number % count]
