"""The few zips in which finished twins go home."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from alo.checkpoints.catalog import MANIFEST, STEPS, WEIGHTS
from alo.data.archive import unpack
from alo.errors import UserError
from alo.experiments.packs.plan import CHECKPOINT, Job
from alo.storage import replacing

FORMAT_VERSION = 1
MAX_BYTES = 16_000_000
_NOTE = "results.json"
_MAX_UNPACKED, _MAX_FILES = 4_000_000_000, 100_000


def files_of(job: Job) -> tuple[str, ...]:
    """Of a sweep's run, only the scores are wanted."""
    return (WEIGHTS, STEPS, MANIFEST) if job.kind == CHECKPOINT else (MANIFEST,)


def write_results(
    out: Path, runs: Path, twins: Sequence[Sequence[Job]], note: dict[str, Any]
) -> None:
    """All that is finished, every time, so that a lost transfer loses nothing."""
    zips: list[list[Path]] = [[]]
    size = 0
    for group in twins:
        files = [runs / job.name / name for job in group for name in files_of(job)]
        own = sum(file.stat().st_size for file in files)
        if zips[-1] and size + own > MAX_BYTES:
            zips.append([])
            size = 0
        zips[-1] += files
        size += own
    for number, files in enumerate(zips, 1):
        with (
            replacing(out / f"results-{number}.zip") as scratch,
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.writestr(_NOTE, json.dumps({"format_version": FORMAT_VERSION} | note))
            for file in files:
                archive.write(file, file.relative_to(runs))


def read_results(path: Path, folder: Path, pack: str) -> dict[str, Any]:
    """Unpack one zip's run folders into `folder`, and return its note."""
    unpack(path, folder, _MAX_UNPACKED, _MAX_FILES)
    try:
        note = json.loads((folder / _NOTE).read_bytes())
        newer, own = note["format_version"] > FORMAT_VERSION, note["pack"] == pack
    except (OSError, ValueError, KeyError, TypeError):
        raise UserError(f"{path.name} was not written by `alo run`. Name its results.") from None
    if newer:
        raise UserError(f"{path.name} has a newer format. Upgrade ALO Lab.")
    if not own:
        raise UserError(f"{path.name} comes from another pack. Name that one with --pack.")
    return note
