"""How often the photo models look at the right thing, as `benchmarks/sight.py` measured it."""

import functools
import json
from collections.abc import Mapping
from typing import Any

from alo.storage import fingerprint, shipped_folder

FORMAT_VERSION = 1
MEASURED = shipped_folder("assets") / "sight.json"


def checkpoint_key(manifest: Mapping[str, Any]) -> str:
    """Tells a measured checkpoint from a retrained one, or a visitor's, of the same name."""
    return fingerprint(manifest.get("name"), manifest.get("metrics"))


def sight_note(manifest: Mapping[str, Any]) -> str:
    """Empty for a model that was not measured."""
    if not (found := _measured().get(checkpoint_key(manifest))):
        return ""
    (on, objects), (right, pairs) = found["first_region"], found["presence_pairs"]
    return (
        f"How often does it make sense? Asked the colour of {objects} objects in unseen photos, "
        f"{found['title']} put its first region on the object {on / objects:.0%} of the time. "
        f"Asked about one present and one absent object, it got both right in {right / pairs:.0%} "
        f"of {pairs} pairs. Other questions are harder: see the scores."
    )


@functools.cache
def _measured() -> dict[str, Any]:
    return json.loads(MEASURED.read_bytes())["models"] if MEASURED.is_file() else {}
