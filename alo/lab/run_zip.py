"""An experiment as one zip: written for download, and read back from an upload."""

import csv
import io
import json
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from alo.checkpoints.catalog import MANIFEST, STEPS, WEIGHTS, read_manifest
from alo.checkpoints.steps import StepRecord, read_steps, write_steps
from alo.data.archive import unpack
from alo.data.photos import open_photo
from alo.errors import UserError
from alo.figures.curves import curves_figure
from alo.figures.style import figure_bytes
from alo.inference.limits import check_passage, check_question
from alo.lab.outcome import Check, Ending, Outcome, Track
from alo.lab.own_data import DATA_FILES, PHOTOS
from alo.lab.plan import TWINS, Plan
from alo.lab.specimens import SPECIMEN_SIDE, Specimen, ask_all
from alo.settings import Settings
from alo.storage import write_json

FORMAT_VERSION = 1
INDEX = "experiment.json"
_MAX_FILES = 100
_MAX_SPECIMENS = 3
_MALFORMED = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OSError,
    ArithmeticError,
    RecursionError,
)


def commands_text(plan: Plan) -> str:
    """A shell script. Its runs go beside the zip's own, which they repeat."""
    lines = [f"# First put your photos in a folder named {PHOTOS}."] * bool(plan.settings.images)
    return "\n".join([*lines, *plan.commands(), ""])


def write_zip(outcome: Outcome, earlier: Sequence[Outcome] = ()) -> bytes:
    """`earlier` runs appear in the figure alone."""
    figure = curves_figure(outcome, earlier)
    files = outcome.data_files | {
        INDEX: json.dumps(_index(outcome), indent=1).encode(),
        "curves.csv": _curves_table(outcome).encode(),
        "curves.png": figure_bytes(figure, "png"),
        "curves.svg": figure_bytes(figure, "svg"),
        "repeat.sh": commands_text(outcome.plan).encode(),
    }
    for number, specimen in enumerate(outcome.specimens):
        if not isinstance(specimen.subject, str):
            specimen.subject.save(picture := io.BytesIO(), "PNG")
            files[f"examples/{number}.png"] = picture.getvalue()
    with tempfile.TemporaryDirectory(prefix="alo-runs-") as scratch:
        for arm, track in outcome.tracks.items():
            for file in _write_run(Path(scratch, arm), track).iterdir():
                files[f"runs/{arm}/{file.name}"] = file.read_bytes()
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return saved.getvalue()


def read_zip(path: str | Path, max_bytes: int, max_steps: int) -> Outcome:
    """The experiment as it was downloaded, also if it has been unzipped and zipped again."""
    path = Path(path)
    with tempfile.TemporaryDirectory(prefix="alo-runs-") as scratch:
        found = [one for one in unpack(path, scratch, max_bytes, _MAX_FILES) if one.name == INDEX]
        if len(found) != 1:
            raise UserError(
                f"{path.name} must hold one {INDEX}, as a zip from this tab does. For run folders "
                "alone, use “Add your own models” under Passages or Photos."
            )
        try:
            return _read(found[0].parent, max_steps)
        except UserError as error:
            raise UserError(str(error).replace(f"{scratch}/", "")) from None
        except _MALFORMED:
            raise UserError(f"{path.name} is damaged or incomplete. Download it again.") from None


def load_twins(outcome: Outcome) -> dict[str, Any]:
    """By arm, the trained models. They may have come in a zip, so they are not trusted."""
    from alo.checkpoints.loading import load_model

    if not outcome.has_twins:
        raise UserError("Only twins that trained to the end can be opened. Train again.")
    with tempfile.TemporaryDirectory(prefix="alo-runs-") as scratch:
        folders = {arm: _write_run(Path(scratch, arm), outcome.tracks[arm]) for arm in TWINS}
        return {arm: load_model(folder, untrusted=True) for arm, folder in folders.items()}


def _write_run(folder: Path, track: Track) -> Path:
    write_steps(folder / STEPS, track.records)
    if track.manifest and track.weights:
        (folder / WEIGHTS).write_bytes(track.weights)
        write_json(folder / MANIFEST, track.manifest)
    return folder


def _index(outcome: Outcome) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "settings": outcome.plan.settings.to_dict(),
        "extras": outcome.plan.extras,
        "ending": outcome.ending,
        "message": outcome.message,
        "sample": outcome.sample,
        "seconds": round(outcome.seconds, 2),
        "checks": {arm: list(map(asdict, one.checks)) for arm, one in outcome.tracks.items()},
        "examples": [
            {"role": one.role, "question": one.question, "answer": one.answer}
            | ({"passage": one.subject} if isinstance(one.subject, str) else {})
            for one in outcome.specimens
        ],
    }


def _curves_table(outcome: Outcome) -> str:
    table = csv.writer(text := io.StringIO(), lineterminator="\n")
    table.writerow(["arm", *StepRecord._fields, *outcome.measures])
    for arm, track in outcome.tracks.items():
        checks = {check.step: check.scores for check in track.checks}
        for record in track.records:
            numbers = [*record, *(checks.get(record.step, {}).get(m) for m in outcome.measures)]
            table.writerow([arm, *("" if one is None else f"{one:.8g}" for one in numbers)])
    return text.getvalue()


def _read(folder: Path, max_steps: int) -> Outcome:
    index = json.loads((folder / INDEX).read_bytes())
    if index["format_version"] > FORMAT_VERSION:
        raise UserError("This zip was made by a newer ALO Lab. Upgrade this one to open it.")
    outcome = Outcome.empty(Plan(Settings.from_dict(index["settings"]), tuple(index["extras"])))
    settings = outcome.plan.settings
    if settings.steps > max_steps:
        raise UserError(f"That run has {settings.steps:,} steps, and the limit is {max_steps:,}.")
    outcome.ending, outcome.message = index["ending"], str(index["message"])[:500]
    outcome.sample, outcome.seconds = int(index["sample"]), float(index["seconds"])
    for arm, track in outcome.tracks.items():
        run = folder / "runs" / arm
        track.records = read_steps(run / STEPS)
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
    for number, one in enumerate(index["examples"][:_MAX_SPECIMENS]):
        outcome.specimens.append(_specimen(one, folder / f"examples/{number}.png", settings.task))
    if outcome.has_twins:
        outcome.answers = ask_all(outcome.specimens, load_twins(outcome))
    return outcome


def _specimen(stored: dict[str, str], picture: Path, task: str) -> Specimen:
    check_question(stored["question"])
    if task == "image":
        (subject := open_photo(picture)).thumbnail((SPECIMEN_SIDE, SPECIMEN_SIDE))
    else:
        check_passage(stored["passage"])
    shown = stored["passage"] if task == "text" else subject
    return Specimen(str(stored["role"]), stored["question"], str(stored["answer"]), shown)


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
