"""An experiment as one zip: written for download, and read back from an upload."""

import json
import re
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from alo.arms import TWINS
from alo.checkpoints.catalog import MANIFEST, STEPS, WEIGHTS, read_manifest
from alo.checkpoints.steps import read_exceptions, read_steps, write_steps
from alo.checkpoints.uploads import unpacked_runs
from alo.data.limits import check_passage, check_question
from alo.data.photos import open_photo
from alo.errors import UserError
from alo.experiments.live.outcome import Check, Ending, Outcome, Track
from alo.experiments.live.own_data import DATA_FILES
from alo.experiments.live.plan import Plan, extra_arms
from alo.experiments.live.watched import WATCHED_SIDE, WatchedExample, ask_all
from alo.plugins import NAME
from alo.settings import Settings
from alo.storage import write_json

FORMAT_VERSION = 1
INDEX = "experiment.json"
_MAX_WATCHED = 3
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OSError, ArithmeticError)


class NoExperimentError(UserError):
    """A zip that may well hold run folders, but no experiment."""


def read_zip(path: str | Path, max_bytes: int, max_steps: int) -> Outcome:
    """The experiment as it was downloaded, also if it has been unzipped and zipped again."""
    path = Path(path)
    with unpacked_runs(path, max_bytes) as (_, files):
        found = [one for one in files if one.name == INDEX]
        if len(found) != 1:
            raise NoExperimentError(f"{path.name} must hold one {INDEX}, as a live run’s zip does.")
        try:
            return _read(found[0].parent, max_steps)
        except UserError:
            raise
        except (*_MALFORMED, RecursionError):
            raise UserError(f"{path.name} is damaged or incomplete. Download it again.") from None


def load_twins(outcome: Outcome) -> dict[str, Any]:
    """By arm, the trained models. They may have come in a zip, so they are not trusted."""
    from alo.checkpoints.loading import load_model

    if not outcome.has_twins:
        raise UserError("Only twins that trained to the end can be opened. Train again.")
    with tempfile.TemporaryDirectory(prefix="alo-runs-") as scratch:
        folders = {arm: write_run(Path(scratch, arm), outcome.tracks[arm]) for arm in TWINS}
        return {arm: load_model(folder, untrusted=True) for arm, folder in folders.items()}


def write_run(folder: Path, track: Track) -> Path:
    write_steps(folder / STEPS, track.records, track.exceptions)
    if track.manifest and track.weights:
        (folder / WEIGHTS).write_bytes(track.weights)
        write_json(folder / MANIFEST, track.manifest)
    return folder


def index_of(outcome: Outcome) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "settings": outcome.plan.settings.to_dict(),
        "extras": outcome.plan.extras,
        "options": dict(outcome.plan.options),
        "plugins": outcome.plan.settings.plugin_records(),
        "ending": outcome.ending,
        "message": outcome.message,
        "sample": outcome.sample,
        "seconds": round(outcome.seconds, 2),
        "checks": {arm: list(map(asdict, one.checks)) for arm, one in outcome.tracks.items()},
        "examples": [
            {"role": one.role, "question": one.question, "answer": one.answer}
            | ({"passage": one.subject} if isinstance(one.subject, str) else {})
            for one in outcome.watched
        ],
    }


def _read(folder: Path, max_steps: int) -> Outcome:
    index = json.loads((folder / INDEX).read_bytes())
    if index["format_version"] > FORMAT_VERSION:
        raise UserError("This zip was made by a newer ALO Lab. Upgrade this one to open it.")
    settings, extras = Settings.from_stored(index), tuple(index["extras"])
    absent = [arm for arm in extras if arm not in extra_arms() and re.fullmatch(NAME, arm)]
    options = tuple(index.get("options", {}).items())
    outcome = Outcome.empty(Plan(settings, extras, options, tuple(dict.fromkeys(absent))))
    if settings.steps > max_steps:
        raise UserError(f"That run has {settings.steps:,} steps, and the limit is {max_steps:,}.")
    outcome.ending, outcome.message = index["ending"], str(index["message"])[:500]
    outcome.sample, outcome.seconds = int(index["sample"]), float(index["seconds"])
    for arm, track in outcome.tracks.items():
        run = folder / "runs" / arm
        track.records, track.exceptions = read_steps(run / STEPS), read_exceptions(run / STEPS)
        track.checks = [
            Check(int(one["step"]), {key: float(score) for key, score in one["scores"].items()})
            for one in index["checks"][arm]
        ]
        if outcome.ending == "finished" or (run / MANIFEST).exists():
            track.manifest, track.weights = read_manifest(run), (run / WEIGHTS).read_bytes()
    if outcome.ending not in get_args(Ending) or not _is_sound(outcome):
        raise ValueError(INDEX)
    named = [name for name in (*settings.data, *settings.test_ood) if name in DATA_FILES]
    outcome.data_files = {n: (folder / n).read_bytes() for n in named if (folder / n).exists()}
    for number, one in enumerate(index["examples"][:_MAX_WATCHED]):
        outcome.watched.append(
            _watched_example(one, folder / f"examples/{number}.png", settings.task)
        )
    if outcome.has_twins:
        outcome.answers = ask_all(outcome.watched, load_twins(outcome))
    return outcome


def _watched_example(stored: dict[str, str], picture: Path, task: str) -> WatchedExample:
    check_question(stored["question"])
    if task == "image":
        (subject := open_photo(picture)).thumbnail((WATCHED_SIDE, WATCHED_SIDE))
    else:
        check_passage(stored["passage"])
    shown = stored["passage"] if task == "text" else subject
    return WatchedExample(str(stored["role"]), stored["question"], str(stored["answer"]), shown)


def _is_sound(outcome: Outcome) -> bool:
    """Whether every number can be drawn."""
    steps, tracks = outcome.plan.settings.steps, outcome.tracks.values()
    roles = [set(track.scores) for track in tracks]
    return (
        all(max(len(track.records), len(track.checks)) <= steps for track in tracks)
        and all(r.step == i for track in tracks for i, r in enumerate(track.records, 1))
        and all(check.step <= len(track.records) for track in tracks for check in track.checks)
        and all(-1 < x < 1e39 for track in tracks for record in track.records for x in record)
        and all(0 <= x <= 100 for t in tracks for c in t.checks for x in c.scores.values())
        and (outcome.ending != "finished" or all("id" in one and one == roles[0] for one in roles))
    )
