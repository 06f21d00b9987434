"""Train an unpacked pack's twins in order, and keep what is finished ready to go home."""

import os
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from alo.checkpoints.catalog import read_manifest
from alo.errors import DivergedError
from alo.experiments.packs.files import PackedFiles, cache_phrases
from alo.experiments.packs.plan import (
    CHECKPOINT,
    TRIAL,
    VALIDATION,
    Job,
    Plan,
    read_plan,
    validation_sample,
)
from alo.experiments.packs.results import write_results
from alo.experiments.sweep.workers import default_workers, train_all
from alo.settings import Settings
from alo.training.folder import is_finished
from alo.training.run import Run
from alo.training.sources import load_source

_SECONDS_BETWEEN_ZIPS = 3


def run_pack(
    work: Path,
    out: Path,
    hardware: str,
    should_stop: Callable[[], bool],
    tell: Callable[[str], Any],
    workers: int | None = None,
    device: str = "auto",
) -> dict[str, Any]:
    """Go on until all is trained or `should_stop()`. The counts are of runs, less the trials."""
    plan, runs = read_plan(work), work / "runs"
    os.environ.update(
        ALO_TRUNKS=str(work / "trunks"), ALO_CACHE=str(work / "cache"), HF_HUB_OFFLINE="1"
    )
    _keep_to_one_device(plan, runs, work / "hardware.txt", hardware)
    ready = [job for job in plan.jobs if (work / "ready" / job.settings.task).exists()]
    if (work / "ready" / "image").exists():
        cache_phrases(work / "data")
    home = _Home(plan, runs, out, tell)
    home.update(at_once=True)
    folders = {runs / job.name: job.settings.but(device=device) for job in ready}
    diverged = train_all(
        folders,
        workers or default_workers(folders.values()),
        should_stop,
        lambda _: home.update(),
        start=_Starter(work, plan),
        after={runs / job.name: [runs / one.name for one in plan.trials(job)] for job in ready},
    )
    home.update(at_once=True)
    finished = sum(map(len, _whole(plan, runs)))
    return {
        "finished": finished,
        "left": sum(map(len, plan.twins())) - finished,
        "lacking_parts": len(plan.jobs) - len(ready),
        "diverged": {folder.name: reason for folder, reason in diverged.items()},
        "trials": _trial_scores(plan.jobs, runs),
        "files": sorted(map(str, out.glob("results-*.zip"))),
    }


@dataclass(frozen=True)
class _Starter:
    """Makes a job's run, in a worker."""

    work: Path
    plan: Plan

    def __call__(self, settings: Settings, folder: Path, gammas: Sequence[float] | None) -> Run:
        job = next(one for one in self.plan.jobs if one.name == folder.name)
        source = load_source(settings, files=PackedFiles(self.work / "data"))
        if job.kind == TRIAL and source.validation:  # it never sees a test set
            source = replace(source, tests={VALIDATION: source.validation})
        elif job.kind == CHECKPOINT:
            checked = {VALIDATION: validation_sample(source, settings.task)}
            source = replace(source, tests=source.tests | checked)
        if trials := self.plan.trials(job):
            scores = _trial_scores(trials, folder.parent)
            if not scores:
                raise DivergedError("Training diverged at every rate that was tried.")
            settings = settings.but(rate=max(scores, key=lambda one: one["score"])["rate"])
        return Run(settings, folder, resume=True, source=source, gammas=gammas)


class _Home:
    def __init__(self, plan: Plan, runs: Path, out: Path, tell: Callable[[str], Any]) -> None:
        self._plan, self._runs, self._out, self._tell = plan, runs, out, tell
        self._told = {job.name for job in plan.jobs if is_finished(runs / job.name)}
        self._written, self._next = -1, 0.0

    def update(self, at_once: bool = False) -> None:
        if not at_once and time.monotonic() < self._next:
            return
        for job in self._plan.jobs:
            if job.name not in self._told and is_finished(self._runs / job.name):
                self._told.add(job.name)
                self._tell(_describe(read_manifest(self._runs / job.name)))
        whole = _whole(self._plan, self._runs)
        if len(whole) != self._written:
            note = {"pack": self._plan.id, "trials": _trial_scores(self._plan.jobs, self._runs)}
            write_results(self._out, self._runs, whole, note)
        self._written, self._next = len(whole), time.monotonic() + _SECONDS_BETWEEN_ZIPS


def _whole(plan: Plan, runs: Path) -> list[list[Job]]:
    return [own for own in plan.twins() if all(is_finished(runs / job.name) for job in own)]


def _keep_to_one_device(plan: Plan, runs: Path, record: Path, hardware: str) -> None:
    """If the work folder has moved to other hardware, twins that are not whole start again."""
    if record.exists() and record.read_text() != hardware:
        whole = _whole(plan, runs)
        for job in (job for own in plan.twins() if own not in whole for job in own):
            shutil.rmtree(runs / job.name, ignore_errors=True)
    record.write_text(hardware)


def _trial_scores(jobs: Sequence[Job], runs: Path) -> list[dict[str, Any]]:
    tried = (job for job in jobs if job.kind == TRIAL and is_finished(runs / job.name))
    return [
        {
            "name": job.name,
            "rate": job.settings.rate,
            "score": read_manifest(runs / job.name)["metrics"][VALIDATION]["score"],
        }
        for job in tried
    ]


def _describe(manifest: dict[str, Any]) -> str:
    speed = manifest["examples_seen"] / max(manifest["training_seconds"], 0.01)
    line = f"{manifest['name']}: {manifest['training_seconds']:.0f} s, {speed:,.0f} examples/s"
    checked = manifest["metrics"].get(VALIDATION)
    return f"{line}, validation {checked['score']:.1f}" if checked else line
