"""Region features of many photos, on disk and memory-mapped."""

import os
import random
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from alo.data.photos import open_photo
from alo.errors import UserError
from alo.features.cache_limit import cache_entry
from alo.features.regions import FEATURES_VERSION, photo_regions
from alo.storage import fingerprint

FORMAT_VERSION = 1
_CHUNK = 16


@dataclass(frozen=True)
class RegionTable:
    """All regions of all photos as rows, and each photo's (first row, count)."""

    rows: np.ndarray
    places: Mapping[str, tuple[int, int]]

    @classmethod
    def in_memory(cls, features: Mapping[str, np.ndarray]) -> "RegionTable":
        counts = [len(rows) for rows in features.values()]
        places = zip((np.cumsum(counts) - counts).tolist(), counts, strict=True)
        return cls(
            np.concatenate(list(features.values())), dict(zip(features, places, strict=True))
        )


def regions_from_photos(
    folder: str | Path, image_ids: Iterable[str], trunk: str, device: str = "cpu"
) -> RegionTable:
    """Extract what the cache lacks. Several processes may do so at once, and share the work."""
    from alo.data.photo_folder import find_photos

    photos = find_photos(Path(folder), sorted(set(image_ids)))
    keys = {image_id: _stamp(path) for image_id, path in photos.items()}
    with closing(_Store(Path(folder).resolve(), trunk, FEATURES_VERSION)) as store:
        known = store.places()
        missing = [image_id for image_id, key in keys.items() if key not in known]
        random.Random(os.getpid()).shuffle(missing)

        def extract() -> Iterator[tuple[str, np.ndarray]]:
            for image_id in tqdm(missing, "Reading photos", unit="photo", delay=2):
                if not store.has(keys[image_id]):
                    try:
                        photo = open_photo(photos[image_id])
                    except UserError as error:
                        raise UserError(f"{photos[image_id].name}: {error}") from None
                    yield keys[image_id], photo_regions(trunk, photo, device).features

        store.add(extract())
        return store.table(keys)


def regions_from_files(paths: Sequence[str], image_ids: Iterable[str]) -> RegionTable:
    """Stream bottom-up TSV or GQA HDF5 files into the cache, once."""
    from alo.data.region_files import read_region_file

    files = [Path(path).resolve() for path in paths]
    with closing(_Store([(file, _stamp(file)) for file in files])) as store:
        keys = {image_id: image_id for image_id in image_ids}
        if not keys.keys() <= store.places().keys():
            for file in files:
                photos = tqdm(read_region_file(file), file.name, unit="photo", delay=2)
                store.add((image_id, regions.features) for image_id, regions in photos)
        if absent := sorted(keys.keys() - store.places().keys()):
            raise UserError(
                f"--features has no regions for {len(absent):,} photos, such as {absent[0]}."
            )
        return store.table(keys)


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{path.name}:{status.st_size}:{status.st_mtime_ns}"


class _Store:
    """Rows are appended to one file. They count once the index has committed them."""

    def __init__(self, *owner: object) -> None:
        folder = cache_entry("regions-" + fingerprint(FORMAT_VERSION, owner))
        self._rows = folder / "rows"
        self._rows.touch()
        self._index = sqlite3.connect(folder / "index", timeout=600)
        self._index.execute(
            "CREATE TABLE IF NOT EXISTS photo (key PRIMARY KEY, first, count, width)"
        )

    def close(self) -> None:
        self._index.close()

    def has(self, key: str) -> bool:
        return bool(self._index.execute("SELECT 1 FROM photo WHERE key = ?", (key,)).fetchall())

    def places(self) -> dict[str, tuple[int, int]]:
        return {
            row[0]: row[1:] for row in self._index.execute("SELECT key, first, count FROM photo")
        }

    def add(self, photos: Iterator[tuple[str, np.ndarray]]) -> None:
        while chunk := list(islice(photos, _CHUNK)):
            with self._index, self._rows.open("r+b") as file:
                self._index.execute("BEGIN IMMEDIATE")
                end, width = self._shape()
                file.seek(end * width * 2)
                for key, rows in chunk:
                    width = width or rows.shape[1]
                    if rows.shape[1] != width:
                        raise UserError(f"The regions of photo {key} are not {width} wide.")
                    if not self.has(key):
                        file.write(rows.astype(np.float16).tobytes())
                        entry = (key, end, len(rows), width)
                        self._index.execute("INSERT INTO photo VALUES (?, ?, ?, ?)", entry)
                        end += len(rows)

    def table(self, keys: Mapping[str, str]) -> RegionTable:
        places = self.places()
        rows = np.memmap(self._rows, np.float16, "r", shape=self._shape())
        return RegionTable(rows, {image_id: places[key] for image_id, key in keys.items()})

    def _shape(self) -> tuple[int, int]:
        last = "SELECT first + count, width FROM photo ORDER BY rowid DESC LIMIT 1"
        rows = self._index.execute(last).fetchall()
        return rows[0] if rows else (0, 0)
