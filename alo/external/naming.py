"""Which names mean someone else's model, and what it is. No weights are read, and no torch."""

import json
import os
import re
from pathlib import Path
from typing import Any

from alo.errors import UserError

CONFIG = "config.json"
_HUB_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_BLIP = "BlipForQuestionAnswering"


def is_external(name: str | Path) -> bool:
    """A folder that transformers saved, or `owner/name` where no folder `owner` is here.

    So a slip such as `runs/mien` is not sent to the Hub.
    """
    if os.path.isdir(name):  # noqa: PTH112  Path.is_dir raises on a long name
        return Path(name, CONFIG).is_file() and not Path(name, "manifest.json").exists()
    return (
        isinstance(name, str) and bool(_HUB_NAME.fullmatch(name)) and not Path(name).parent.is_dir()
    )


def external_manifest(name: str | Path) -> dict[str, Any]:
    """The keys of a run's manifest. Nothing is known of the training, so most are empty."""
    title = Path(name).resolve().name if Path(name).is_dir() else str(name)
    try:
        kinds = [str(kind) for kind in json.loads(_config(name).read_bytes())["architectures"]]
    except UserError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UserError(f"The {CONFIG} of {title} names no architecture. Save it again.") from None
    if not any(kind.endswith("ForQuestionAnswering") for kind in kinds):
        raise UserError(
            f"{title} is a {', '.join(kinds)}, with no head for answering questions. Name an "
            "extractive checkpoint, such as distilbert/distilbert-base-cased-distilled-squad."
        )
    return {
        "name": title,
        "task": "image" if _BLIP in kinds else "text",
        "external": True,
        "alo": False,
        "trunk": title,
        **dict.fromkeys(("backbone", "method", "train_split", "twin", "device")),
        **{key: {} for key in ("metrics", "data", "priors")},
    }


def check_scorable(manifest: dict[str, Any]) -> None:
    if manifest.get("external") and manifest["task"] == "image":
        raise UserError(
            f"{manifest['name']} gets no score here: BLIP has seen the VQA validation photos. "
            "Use it for single questions and the blind test."
        )


def _config(name: str | Path) -> Path:
    if Path(name).is_dir():
        return Path(name, CONFIG)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(str(name), CONFIG)
        return Path(cached if isinstance(cached, str) else hf_hub_download(str(name), CONFIG))
    except Exception as error:  # the Hub client, its HTTP library and the disk share no base class
        raise UserError(
            f"There is no model or run folder {name} here, and the Hub did not give one "
            f"({type(error).__name__}). Check the name and the connection to huggingface.co."
        ) from None
