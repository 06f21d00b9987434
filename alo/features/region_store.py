"""Region features of many photos, on disk and memory-mapped."""

import os
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from alo.data.photos import open_photo
from alo.errors import UserError
from alo.features.regions import extractor_of
from alo.features.row_store import RowStore
from alo.features.trunks import is_detector

_MANY = 2000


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
    folder: str | Path,
    image_ids: Iterable[str],
    trunk: str,
    device: str = "cpu",
    scored: bool = True,
) -> RegionTable:
    """Extract what the cache lacks. Several processes may do so at once, and share the work.

    Many photos that are not `scored` go through a detector in bfloat16, if the CPU is made for it.
    """
    from alo.data.photo_folder import find_photos

    photos = find_photos(Path(folder), sorted(set(image_ids)))
    keys = {image_id: _stamp(path) for image_id, path in photos.items()}
    extractor = extractor_of(trunk)
    quick = not scored and len(photos) >= _MANY and is_detector(trunk) and _has_bfloat16(device)
    options = {"quick": True} if quick else {}
    owner = (Path(folder).resolve(), trunk, extractor.FEATURES_VERSION, *options)
    with closing(RowStore("regions", *owner)) as store:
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
                    yield (
                        keys[image_id],
                        extractor.extract(trunk, photo, device, **options).features,
                    )

        store.add(extract())
        return _table(store, keys)


def regions_from_files(paths: Sequence[str], image_ids: Iterable[str]) -> RegionTable:
    """Stream bottom-up TSV or GQA HDF5 files into the cache, once."""
    from alo.data.region_files import read_region_file

    files = [Path(path).resolve() for path in paths]
    with closing(RowStore("regions", [(file, _stamp(file)) for file in files])) as store:
        keys = {image_id: image_id for image_id in image_ids}
        if not keys.keys() <= store.places().keys():
            for file in files:
                photos = tqdm(read_region_file(file), file.name, unit="photo", delay=2)
                store.add((image_id, regions.features) for image_id, regions in photos)
        if absent := sorted(keys.keys() - store.places().keys()):
            raise UserError(
                f"--features has no regions for {len(absent):,} photos, such as {absent[0]}."
            )
        return _table(store, keys)


def _has_bfloat16(device: str) -> bool:
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{path.name}:{status.st_size}:{status.st_mtime_ns}"


def _table(store: RowStore, keys: Mapping[str, str]) -> RegionTable:
    places = store.places()
    return RegionTable(store.rows(), {image_id: places[key] for image_id, key in keys.items()})
