"""Fetch the official data sets. A broken transfer goes on from where it stopped."""

import http.client
import shutil
import urllib.error
import urllib.request
from collections.abc import Callable
from itertools import product
from pathlib import Path

from filelock import FileLock

from alo.data.archive import unpack
from alo.errors import UserError

_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_MRQA = "https://s3.us-east-2.amazonaws.com/mrqa/release/v2"
_VQA = "http://visualqa.org/data/mscoco/vqa"
_VQA_CP = "https://computing.ece.vt.edu/~aish/vqacp"
_GQA = "https://nlp.stanford.edu/data/gqa"
_GQA_OOD = "https://raw.githubusercontent.com/gqa-ood/GQA-OOD/master/data"
_BOTTOM_UP = "https://imagecaption.blob.core.windows.net/imagecaption"


def _under(address: str, pattern: str, *choices: str) -> dict[str, str]:
    names = (pattern.format(*words) for words in product(*map(str.split, choices)))
    return {name: f"{address}/{name}" for name in names}


# Data set -> file name -> address.
DATASETS: dict[str, dict[str, str]] = {
    "squad": _under(_SQUAD, "{}-v1.1.json", "train dev"),
    "mrqa-squad": {f"{one}.jsonl.gz": f"{_MRQA}/{one}/SQuAD.jsonl.gz" for one in ("train", "dev")},
    "vqa-v2": _under(_VQA, "v2_Questions_{}_mscoco.zip", "Train Val Test")
    | _under(_VQA, "v2_Annotations_{}_mscoco.zip", "Train Val"),
    "vqa-cp-v1": _under(_VQA_CP, "vqacp_v1_{}_{}.json", "train test", "questions annotations"),
    "vqa-cp-v2": _under(_VQA_CP, "vqacp_v2_{}_{}.json", "train test", "questions annotations"),
    "bottom-up": _under(_BOTTOM_UP, "trainval_36.zip"),
    "gqa": _under(_GQA, "questions1.2.zip"),
    "gqa-features": _under(_GQA, "objectFeatures.zip"),
    "gqa-ood": _under(_GQA_OOD, "ood_{}_{}.json", "val testdev", "all head tail"),
}

# (file name, bytes so far, total bytes if known)
Progress = Callable[[str, int, int | None], None]

_ATTEMPTS = 3
_TIMEOUT_SECONDS = 30
_MAX_FILES = 1_000_000


def download(
    dataset: str,
    folder: str | Path,
    *,
    mirror: str | None = None,
    on_progress: Progress | None = None,
) -> list[Path]:
    """Fetch what `folder` still lacks, unpack the zips, and return the data set's files.

    `mirror` is the address of a folder that has the same file names.
    """
    if dataset not in DATASETS:
        raise UserError(f"There is no data set {dataset!r}. Choose from {', '.join(DATASETS)}.")
    if mirror is not None and not mirror.startswith(("http://", "https://")):
        raise UserError(f"The mirror {mirror!r} is no web address. Start it with https://.")
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"{folder} cannot be made ({error.strerror}). Choose another.") from None
    files = []
    with FileLock(folder / ".download.lock"):
        for name, address in DATASETS[dataset].items():
            address = f"{mirror.rstrip('/')}/{name}" if mirror else address
            target = folder / name
            if not (unpacked := _unpacked_already(target)):
                fetch(address, target, on_progress)
            files += unpacked or (_unzip(target) if target.suffix == ".zip" else [target])
    return files


def fetch(address: str, target: Path, on_progress: Progress | None = None) -> None:
    """`target` appears only once it is whole. One that exists is left alone."""
    for attempts_left in reversed(range(_ATTEMPTS)):
        if target.exists():
            return
        try:
            _transfer(address, target, on_progress)
        except urllib.error.HTTPError as error:
            error.close()
            if error.code == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and attempts_left:
                _beside(target, "partial").unlink(missing_ok=True)
            elif error.code < 500 or not attempts_left:
                raise UserError(
                    f"{address} answered {error.code} {error.reason}. "
                    f"Use a mirror, or save the file yourself as {target}."
                ) from None
        except (OSError, http.client.HTTPException) as error:
            if not attempts_left:
                reason = getattr(error, "reason", error)
                raise UserError(
                    f"The download of {address} stopped ({reason}). Run it again to go on."
                ) from None


def _transfer(address: str, target: Path, on_progress: Progress | None) -> None:
    partial, version = _beside(target, "partial"), _beside(target, "version")
    done = partial.stat().st_size if partial.exists() else 0
    headers = {"User-Agent": "alo-lab"}
    if done:
        headers["Range"] = f"bytes={done}-"
        if version.exists() and (tag := version.read_text("utf-8")):
            headers["If-Range"] = tag  # a file that has changed since is sent whole
    request = urllib.request.Request(address, headers=headers)
    with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
        if response.headers.get_content_type() == "text/html":
            raise UserError(f"{address} gave a web page, not data. Use a mirror.")
        if response.status != http.HTTPStatus.PARTIAL_CONTENT:
            done = 0
            tag = response.headers["ETag"] or response.headers["Last-Modified"] or ""
            version.write_text(tag, "utf-8")
        total = None if response.length is None else done + response.length
        with partial.open("ab" if done else "wb") as file:
            while chunk := response.read1(1 << 20):
                done += file.write(chunk)
                if on_progress:
                    on_progress(target.name, done, total)
    if total is not None and done < total:
        raise ConnectionError(f"after {done:,} of {total:,} bytes")
    partial.replace(target)
    version.unlink(missing_ok=True)


def _unzip(archive: Path) -> list[Path]:
    """The zip makes way for its files, and a list of them shows later runs that it is done."""
    folder = archive.parent
    files = unpack(archive, folder, shutil.disk_usage(folder).free, _MAX_FILES)
    listing = "\n".join(file.relative_to(folder).as_posix() for file in files)
    _beside(archive, "unpacked").write_text(listing, "utf-8")
    archive.unlink()
    return files


def _unpacked_already(archive: Path) -> list[Path]:
    listing = _beside(archive, "unpacked")
    names = listing.read_text("utf-8").splitlines() if listing.exists() else []
    return [archive.parent / name for name in names if (archive.parent / name).exists()]


def _beside(target: Path, purpose: str) -> Path:
    return target.with_name(f".{target.name}.{purpose}")
