"""Load someone else's model, on request and once."""

import threading
from pathlib import Path

from cachetools import LRUCache, cached

from alo.errors import UserError
from alo.external.blip import Blip
from alo.external.naming import external_manifest
from alo.external.reader import ExternalReader
from alo.features.trunks import Progress, fetch_trunk

_WEIGHTS = "model*.safetensors"


def load_external(
    name: str | Path, device: str = "cpu", on_progress: Progress | None = None
) -> ExternalReader | Blip:
    """It is shared between callers, so do not change it. `on_progress` hears of a download."""
    external_manifest(name)  # the wrong kind of model is refused before its weights are fetched
    if Path(name).is_dir() and not any(Path(name).glob(_WEIGHTS)):
        raise UserError(
            f"{Path(name).name} has no safetensors weights, the only kind that is read."
        )
    folder = fetch_trunk(str(name), on_progress).resolve()
    written = max(path.stat().st_mtime_ns for path in folder.glob(_WEIGHTS))
    return _load_once(str(name), folder, written, device)


@cached(LRUCache(4), condition=threading.Condition())  # each may take a gigabyte or two
def _load_once(name: str, folder: Path, written: int, device: str) -> ExternalReader | Blip:
    manifest = external_manifest(name)
    return (Blip if manifest["task"] == "image" else ExternalReader)(folder, manifest, device)
