"""Fetch the official data sets. A broken transfer goes on from where it stopped."""

import http.client
import shutil
import urllib.error
import urllib.request
import zipfile
from collections.abc import Callable
from itertools import product
from pathlib import Path

from filelock import FileLock, Timeout

from alo.data.archive import unpack
from alo.errors import UserError
from alo.storage import replacing

_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_MRQA = "https://s3.us-east-2.amazonaws.com/mrqa/release/v2"
_VQA = "http://visualqa.org/data/mscoco/vqa"
_VQA_CP = "https://computing.ece.vt.edu/~aish/vqacp"
_COCO = "http://images.cocodataset.org/zips"
_COCO_LABELS = "http://images.cocodataset.org/annotations"
_COCO_QA = "http://www.cs.toronto.edu/~mren/imageqa/data/cocoqa"
_GQA = "https://nlp.stanford.edu/data/gqa"
_GQA_OOD = "https://raw.githubusercontent.com/gqa-ood/GQA-OOD/master/data"
_NO_ADDRESS = (
    "{name} has no working official address. The README of the repository "
    "peteanderson80/bottom-up-attention on GitHub describes it, and its issues list copies. "
    "Give a copy with --file, or a folder on the web with --mirror."
)


def _under(address: str, pattern: str, *choices: str) -> dict[str, str]:
    names = (pattern.format(*words) for words in product(*map(str.split, choices)))
    return {name: f"{address}/{name}" for name in names}


# Data set -> file name -> address, if it has one.
DATASETS: dict[str, dict[str, str]] = {
    "squad": _under(_SQUAD, "{}-v1.1.json", "train dev"),
    "squad-v2": _under(_SQUAD, "{}-v2.0.json", "train dev"),
    "mrqa-squad": {f"{one}.jsonl.gz": f"{_MRQA}/{one}/SQuAD.jsonl.gz" for one in ("train", "dev")},
    "vqa-v2": _under(_VQA, "v2_Questions_{}_mscoco.zip", "Train Val Test")
    | _under(_VQA, "v2_Annotations_{}_mscoco.zip", "Train Val"),
    "vqa-cp-v1": _under(_VQA_CP, "vqacp_v1_{}_{}.json", "train test", "questions annotations"),
    "vqa-cp-v2": _under(_VQA_CP, "vqacp_v2_{}_{}.json", "train test", "questions annotations"),
    "coco-photos": _under(_COCO, "{}2014.zip", "train val"),
    "coco-objects": _under(_COCO_LABELS, "annotations_trainval2014.zip"),
    "cocoqa": _under(_COCO_QA, "cocoqa-2015-05-17.zip"),
    "bottom-up": {"trainval_36.zip": ""},
    "gqa": _under(_GQA, "questions1.2.zip"),
    "gqa-photos": _under(_GQA, "images.zip"),
    "gqa-features": _under(_GQA, "objectFeatures.zip"),
    "gqa-ood": _under(_GQA_OOD, "ood_{}_{}.json", "val testdev", "all head tail"),
}

# (file name, bytes so far, total bytes if known)
Progress = Callable[[str, int, int | None], None]

_ATTEMPTS = 3  # in a row that bring no new byte
_TIMEOUT_SECONDS = 30
_MAX_FILES = 1_000_000


def download(
    dataset: str,
    folder: str | Path,
    *,
    mirror: str | None = None,
    on_progress: Progress | None = None,
    file: str | Path | None = None,
) -> list[Path]:
    """Fetch what `folder` still lacks, unpack the zips, and return the data set's files.

    `mirror` is the address of a folder that has the same file names. `file` is a copy, on this
    machine, of one of the set's files. It is left as it is.
    """
    if dataset not in DATASETS:
        raise UserError(f"There is no data set {dataset!r}. Choose from {', '.join(DATASETS)}.")
    if mirror is not None and not mirror.startswith(("http://", "https://")):
        raise UserError(f"The mirror {mirror!r} is no web address. Start it with https://.")
    folder = Path(folder)
    names = list(DATASETS[dataset])
    local = Path(file) if file else None
    if local and not local.is_file():
        raise UserError(f"There is no file at {local}. Check the path.")
    if local and local.name not in names and len(names) > 1:
        raise UserError(f"Give --file one of {', '.join(names)}, under that name.")
    files = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".download.lock", timeout=0):
            for name, address in DATASETS[dataset].items():
                address = f"{mirror.rstrip('/')}/{name}" if mirror else address
                target = folder / name
                if local and (name == local.name or len(names) == 1):
                    files += _take(local, target)
                    continue
                if not (unpacked := _unpacked_already(target)):
                    if not address and not target.exists():
                        raise UserError(_NO_ADDRESS.format(name=name))
                    fetch(address, target, on_progress)
                files += unpacked or (_unzip(target) if target.suffix == ".zip" else [target])
    except Timeout:
        raise UserError(f"Another download is writing to {folder}. Wait until it ends.") from None
    except OSError as error:
        raise UserError(f"{folder} cannot be written ({error.strerror}). Choose another.") from None
    return files


def fetch(address: str, target: Path, on_progress: Progress | None = None) -> None:
    """`target` appears only once it is whole. One that exists is left alone."""
    partial = _beside(target, "partial")
    furthest, failures = _size(partial), 0
    while not target.exists():
        try:
            _transfer(address, target, on_progress)
            return
        except UserError:
            raise
        except urllib.error.HTTPError as error:
            error.close()
            fault = (
                f"{address} answered {error.code} {error.reason}. "
                f"Use a mirror, or save the file yourself as {target}."
            )
            if error.code == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                partial.unlink(missing_ok=True)
            elif error.code < 500:
                raise UserError(fault) from None
        except (ValueError, http.client.InvalidURL):
            raise UserError(f"{address} is no web address. Check how it is spelt.") from None
        except (OSError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            fault = f"The download of {address} stopped ({reason}). Run it again to go on."
        failures = 0 if _size(partial) > furthest else failures + 1
        furthest = max(furthest, _size(partial))
        if failures == _ATTEMPTS:
            raise UserError(fault)


def _transfer(address: str, target: Path, on_progress: Progress | None) -> None:
    partial, version = _beside(target, "partial"), _beside(target, "version")
    done = _size(partial)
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
            tag = response.headers["ETag"] or ""
            if not tag.startswith('"'):  # a weak tag never matches in If-Range
                tag = response.headers["Last-Modified"] or ""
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


def _take(local: Path, target: Path) -> list[Path]:
    if target.suffix == ".zip" and zipfile.is_zipfile(local):
        return _unpacked_already(target) or _unpack(local, target)
    target = target.with_name(local.name)  # it may have been unzipped already
    if not target.exists():
        with replacing(target) as scratch:
            shutil.copyfile(local, scratch)
    return [target]


def _unzip(archive: Path) -> list[Path]:
    """The zip makes way for its files, and a list of them shows later runs that it is done."""
    if not zipfile.is_zipfile(archive):
        raise UserError(f"{archive} is damaged or is no zip. Delete it, and download it again.")
    files = _unpack(archive, archive)
    archive.unlink()
    return files


def _unpack(archive: Path, target: Path) -> list[Path]:
    folder = target.parent
    files = unpack(archive, folder, shutil.disk_usage(folder).free, _MAX_FILES)
    listing = "\n".join(file.relative_to(folder).as_posix() for file in files)
    _beside(target, "unpacked").write_text(listing, "utf-8")
    return files


def _unpacked_already(archive: Path) -> list[Path]:
    listing = _beside(archive, "unpacked")
    names = listing.read_text("utf-8").splitlines() if listing.exists() else []
    return [archive.parent / name for name in names if (archive.parent / name).exists()]


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _beside(target: Path, purpose: str) -> Path:
    return target.with_name(f".{target.name}.{purpose}")
