"""Models from a zip of run folders that nobody has vouched for."""

import tempfile
from pathlib import Path
from typing import Any

from alo.checkpoints.catalog import MANIFEST, STEPS, WEIGHTS
from alo.checkpoints.loading import load_model
from alo.data.archive import unpack
from alo.errors import UserError
from alo.review.guests import as_guest

_MAX_FILES = 200


def load_run_zip(path: str | Path, max_bytes: int, max_models: int) -> dict[str, Any]:
    """Label -> model, baselines first. No label is a shipped name, and nothing stays on disk."""
    path = Path(path)
    with tempfile.TemporaryDirectory(prefix="alo-runs-") as scratch:
        # A run at the top of the zip is called after the zip.
        root = Path(scratch, path.stem.strip(". ") or "run")
        files = unpack(path, root, max_bytes, _MAX_FILES)
        folders = sorted(file.parent for file in files if file.name == MANIFEST)
        if not folders:
            raise UserError(
                f"{path.name} holds no run. Zip a folder with {MANIFEST}, {WEIGHTS} and {STEPS}."
            )
        if len(folders) > max_models:
            raise UserError(f"{path.name} holds {len(folders)} runs. Zip {max_models} at most.")
        distinct = len({folder.name for folder in folders}) == len(folders)
        models = {}
        for folder in folders:
            name = folder.name if distinct else folder.relative_to(scratch).as_posix()
            label = f"{name} (uploaded)"
            models[label] = as_guest(load_model(folder, untrusted=True), label)
    return dict(sorted(models.items(), key=lambda item: item[1].manifest["alo"]))
