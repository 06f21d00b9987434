"""Fetch a trunk, and mend what a broken download left of it."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from alo.errors import UserError
from alo.features.tokens import load_tokenizer
from alo.features.trunks import fetch_trunk, is_detector


def fetch_whole(name: str) -> Path:
    folder = fetch_trunk(name)
    if _is_whole(name, folder):
        return folder
    if (fresh := fetch_trunk(name, afresh=True)) != folder:
        raise UserError(f"{folder} is damaged. Delete it: {fresh} now holds a whole copy.")
    return fresh


def _is_whole(name: str, folder: Path) -> bool:
    try:
        load_tokenizer(name)
        for path in folder.glob("model*.safetensors"):
            safe_open(path, "numpy")  # checks the header against the file's length
        return not is_detector(name) or (folder / "preprocessor_config.json").is_file()
    except (ValueError, SafetensorError):
        return False
