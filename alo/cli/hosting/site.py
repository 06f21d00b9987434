"""The static site: making its files, and writing them into a folder."""

from pathlib import Path
from urllib.parse import urlsplit

from alo.data.example_inputs import use_own_examples
from alo.errors import UserError
from alo.storage import import_app, replacing

MARK = "evidence.html"  # a folder or a Space with this file holds an earlier export


def make_site(app_url: str = "", examples: Path | None = None) -> dict[str, bytes]:
    if app_url and not _is_plain_address(app_url):
        raise UserError("Give --app the app’s bare address, such as https://you-alo-lab.hf.space.")
    use_own_examples(examples)
    return import_app("lesson.site").site_files(app_url)


def write_site(folder: Path, app_url: str = "", examples: Path | None = None) -> dict[str, int]:
    """Each file's size by its name. Only an earlier export's files are overwritten."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give --out a folder.")
    files = make_site(app_url, examples)
    if (taken := [name for name in files if (folder / name).exists()]) and MARK not in taken:
        raise UserError(f"{folder} has its own {taken[0]}. Give --out another folder.")
    for name in sorted(files, key=lambda name: name != MARK):
        with replacing(folder / name) as scratch:
            scratch.write_bytes(files[name])
    return {name: len(content) for name, content in files.items()}


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_web = parts.scheme in ("http", "https") and bool(parts.netloc)
    return is_web and not parts.query and not parts.fragment
