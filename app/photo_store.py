"""Photos by key: the examples, and upright working copies of what visitors bring.

A session holds only a key, so memory does not grow with the number of visitors.
"""

import hashlib
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from alo.data.photos import MAX_SIDE as MAX_SIDE
from alo.data.photos import check_photo_header, open_photo, working_copy
from alo.errors import UserError
from alo.examples import example_photos

from . import limits

_sizes: dict[str, tuple[int, int]] = {}  # of each stored photo as it came, oldest first
_lock = threading.Lock()
_full_size = threading.Lock()


@dataclass(frozen=True)
class Photo:
    image: Image.Image  # shared between visitors: copy it before drawing on it
    full_size: tuple[int, int]  # of the upright photo, before any scaling down
    credit: str = ""


@contextmanager
def opened(upload: str | BinaryIO) -> Iterator[Image.Image]:
    """One at a time, as a phone's photo takes 200 MB. One past the limit does not wait."""
    check_photo_header(upload)
    with _full_size:
        yield open_photo(upload)


def keep(photo: Image.Image) -> str:
    """Store an upright RGB photo, and return its key."""
    copy = working_copy(photo)
    key = hashlib.sha256(f"{photo.size}".encode() + copy.tobytes()).hexdigest()[:32]
    with _lock:
        if _sizes.pop(key, None) is None:
            copy.save(_path(key), compress_level=1)
        _sizes[key] = photo.size
        for old in list(_sizes)[: -limits.current().stored_photos]:
            del _sizes[old]
            _path(old).unlink(missing_ok=True)
    return key


@lru_cache(maxsize=16)
def fetch(key: str) -> Photo:
    if example := example_photos().get(key):
        image = open_photo(example.path)
        return Photo(working_copy(image), image.size, example.credit)
    with _lock:
        if key not in _sizes:
            raise UserError("The server no longer holds that photo. Upload it again.")
        return Photo(open_photo(_path(key)), _sizes[key])


@cache
def _folder() -> tempfile.TemporaryDirectory:
    """Outside Gradio's own folder, so that the server never hands these files out."""
    return tempfile.TemporaryDirectory(prefix="alo-photos-")


def _path(key: str) -> Path:
    return Path(_folder().name) / f"{key}.png"
