"""Copy a finished run in among the checkpoints."""

import shutil
from pathlib import Path

from alo.checkpoints.catalog import MANIFEST, STEPS, WEIGHTS
from alo.storage import replacing


def install_run(folder: Path, models: Path) -> None:
    for name in (WEIGHTS, STEPS, MANIFEST):
        with replacing(models / folder.name / name) as scratch:
            shutil.copyfile(folder / name, scratch)
