"""All that an unfinished run needs to go on, in one file that is replaced atomically."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from alo.errors import UserError

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 2  # 1 also held ALO's history, which the records give
RESUME = "resume.safetensors"


@dataclass(frozen=True)
class Snapshot:
    facts: dict[str, Any]  # JSON values
    groups: dict[str, dict[str, "Tensor"]]


def write_snapshot(folder: Path, snapshot: Snapshot) -> None:
    from alo.checkpoints.weights import write_tensors  # here, as the command line starts sooner

    tensors = {f"{g}/{k}": t for g, group in snapshot.groups.items() for k, t in group.items()}
    facts = json.dumps(snapshot.facts | {"format_version": FORMAT_VERSION})
    write_tensors(folder / RESUME, tensors, {"facts": facts})


def read_snapshot(folder: Path, with_tensors: bool = True) -> Snapshot:
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(folder / RESUME, "pt") as file:
            facts = json.loads(file.metadata()["facts"])
            for key in file.keys() if with_tensors else ():
                group, name = key.split("/", 1)
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except (SafetensorError, ValueError, KeyError, TypeError):
        raise UserError(f"{folder / RESUME} is damaged. Train again into a new folder.") from None
    if facts["format_version"] > FORMAT_VERSION:
        raise UserError(f"{folder} was started by a newer release. Upgrade ALO Lab.")
    return Snapshot(facts, groups)
