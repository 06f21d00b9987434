"""An experiment's curves as panels of lines, for the page and the exported figure alike."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from alo.arms import TWINS
from alo.experiments.live.outcome import Outcome, Track
from alo.tasks import TASKS

_POINTS = 400  # at most, in one line
_MOSTLY = 0.85
EXCEPTION = "Batch with an exception to the shortcut"


@dataclass(frozen=True)
class Line:
    arm: str
    steps: Sequence[float]
    values: Sequence[float]
    earlier: int = 0  # 0 for the run itself, or else which of the runs laid over it
    faint: bool = False  # the jagged line behind its own running mean


@dataclass(frozen=True)
class Panel:
    key: str
    title: str
    lines: list[Line]
    top: float  # the vertical axis runs from 0 to here
    readings: dict[str, str]  # by arm, the latest value
    limit: float = 0  # a level to mark, if any
    marks: Sequence[tuple[int, float]] = ()  # ALO's γ at the steps that held an exception


def last_step(outcome: Outcome, earlier: Sequence[Outcome] = ()) -> int:
    reached = [len(one.tracks["baseline"].records) for one in earlier]
    return max([outcome.plan.settings.steps, *reached])


def score_panels(outcome: Outcome, earlier: Sequence[Outcome] = ()) -> list[Panel]:
    measure = TASKS[outcome.plan.settings.task].metric
    titles = {
        "id": f"ID {measure}: same bias",
        "ood": f"OOD {measure}: bias moved",
        "attention": "Right region first, OOD %",
    }
    panels = []
    for key in outcome.measures:
        lines = []
        for number, arm, track in _tracks(outcome, earlier):
            checks = [check for check in track.checks if key in check.scores]
            lines.append(
                Line(arm, [c.step for c in checks], [c.scores[key] for c in checks], number)
            )
        latest = {a: f"{t.scores[key]:.1f}" for a, t in outcome.tracks.items() if key in t.scores}
        panels.append(Panel(key, titles[key], lines, 100, latest))
    return panels


def step_panels(outcome: Outcome, earlier: Sequence[Outcome] = ()) -> list[Panel]:
    total, clip = last_step(outcome, earlier), outcome.plan.settings.clip
    lines: dict[str, list[Line]] = {"loss": [], "gamma": [], "norm": [], "clipped": []}
    readings: dict[str, dict[str, str]] = {key: {} for key in lines}
    for number, arm, track in _tracks(outcome, earlier):
        if not (records := track.records[:]):  # the training thread may append meanwhile
            continue
        steps, loss, gamma, norm, clipped, _ = np.array(records).T
        columns = {"loss": loss, "norm": norm, "clipped": 100 * clipped.cumsum() / steps}
        latest = {"loss": f"{loss[-1]:.3g}", "norm": f"{norm[-1]:.3g}"}
        latest["clipped"] = f"{fmean(clipped):.0%}"
        if arm not in ("baseline", "other-seed"):
            columns["gamma"], latest["gamma"] = gamma.cumsum() / steps, f"{fmean(gamma):.3f}"
            if not number:
                lines["gamma"].append(Line(arm, *_thinned(gamma, total), faint=True))
        for key, values in columns.items():
            lines[key].append(Line(arm, *_thinned(values, total), number))
            if not number:
                readings[key][arm] = latest[key]
    titles = {"loss": "Raw loss", "gamma": "γ and its running mean", "norm": "Gradient norm"}
    titles |= {"clipped": "Steps clipped, %"} if clip else {}
    highest = max(1, _top(lines["gamma"]))
    marks = {"gamma": exception_marks(outcome)}
    tops = {
        "loss": _top(lines["loss"]),
        "gamma": highest,
        "norm": _top(lines["norm"]),
        "clipped": 100,
    }
    return [
        Panel(
            key,
            title,
            lines[key],
            tops[key],
            readings[key],
            clip * (key == "norm"),
            marks.get(key, ()),
        )
        for key, title in titles.items()
    ]


def exception_marks(outcome: Outcome) -> list[tuple[int, float]]:
    """Where nearly every batch holds one, marks would tell nothing and hide the curve."""
    track = outcome.tracks["alo"]
    if fmean(map(bool, track.exceptions or [1])) > _MOSTLY:
        return []
    counted = zip(track.records[:], track.exceptions, strict=False)
    marks = [(record.step, record.gamma) for record, count in counted if count]
    return marks[:: len(track.exceptions) // (2 * _POINTS) + 1]


def _tracks(outcome: Outcome, earlier: Sequence[Outcome]) -> Iterator[tuple[int, str, Track]]:
    """The run's own come first, so that they keep their places as others are laid over them."""
    yield from ((0, arm, track) for arm, track in outcome.tracks.items())
    for number, other in enumerate(earlier, 1):
        yield from ((number, arm, other.tracks[arm]) for arm in TWINS)


def _thinned(values: np.ndarray, total: int) -> tuple[list[int], list[float]]:
    """A long line keeps the lowest and highest point of each stretch, so no spike is lost."""
    kept = np.arange(len(values))
    if total > _POINTS:
        size = math.ceil(2 * total / _POINTS)
        rows = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
        starts = size * np.arange(len(rows))
        kept = np.unique([0, *starts + rows.argmin(1), *starts + rows.argmax(1), kept[-1]])
    return (kept + 1).tolist(), values[kept].tolist()


def _top(lines: Sequence[Line]) -> float:
    """A round number above every value. It changes seldom, so a growing curve holds still."""
    highest = max((max(line.values) for line in lines), default=0) or 1
    power = 10.0 ** math.floor(math.log10(highest))
    return next(power * times for times in (1, 2, 3, 4, 6, 8, 10, 20) if power * times >= highest)
