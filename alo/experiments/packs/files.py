"""A pack's questions, sentences, regions and phrases: written here, and read there."""

import json
import lzma
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from alo.data.examples import Answer, Dataset, ImageExample, ReadReport, TextExample
from alo.data.sentences import remember_sentences, sentence_spans
from alo.features.phrases import phrase_store, stored_phrase_vectors
from alo.features.region_store import RegionTable
from alo.settings import Settings
from alo.storage import fingerprint
from alo.training.sources import Files


class RecordedFiles(Files):
    """Reads from disk, and remembers what was asked for."""

    def __init__(self) -> None:
        self._datasets: dict[str, Dataset] = {}
        self._regions: dict[str, dict[str, np.ndarray]] = defaultdict(dict)

    def dataset(self, paths: Sequence[str], annotations: Sequence[str] = ()) -> Dataset:
        name = _dataset_name(paths, annotations)
        if name not in self._datasets:
            self._datasets[name] = super().dataset(paths, annotations)
        return self._datasets[name]

    def regions(self, settings: Settings, examples: Any, folder: str | Path, **how: Any) -> Any:
        table = super().regions(settings, examples, folder, **how)
        rows = {
            id: table.rows[first : first + count] for id, (first, count) in table.places.items()
        }
        self._regions[_regions_name(settings, folder, how["scored"])] |= rows
        return table

    def write(self, folder: Path) -> None:
        for name, dataset in self._datasets.items():
            _write(folder / name, _dataset_values(dataset))
        for name, features in self._regions.items():
            table = RegionTable.in_memory(features)
            _write(folder / name, table.places, table.rows)


@dataclass(frozen=True)
class PackedFiles(Files):
    folder: Path

    def dataset(self, paths: Sequence[str], annotations: Sequence[str] = ()) -> Dataset:
        values = _read(self.folder / _dataset_name(paths, annotations))
        passages = values.pop("passages")
        remember_sentences({text: tuple(map(tuple, spans)) for text, spans in passages})
        examples = [
            TextExample(
                id,
                passages[at][0],
                asked,
                tuple(Answer(*a) for a in answers),
                rest[0],
                tuple(rest[1]),
            )
            if values["task"] == "text"
            else ImageExample(id, at, asked, tuple(answers), *rest)
            for id, at, asked, answers, *rest in values["examples"]
        ]
        return Dataset(**values | {"examples": examples, "report": ReadReport(**values["report"])})

    def regions(self, settings: Settings, examples: Any, folder: str | Path, **how: Any) -> Any:
        path = self.folder / _regions_name(settings, folder, how["scored"])
        return RegionTable(np.load(path.with_suffix(".npy"), mmap_mode="r"), _read(path))


def write_phrases(folder: Path, trunk: str, phrases: Iterable[str]) -> None:
    """With these, and the regions, the detector itself need not travel."""
    listed = sorted(set(phrases))
    path = folder / f"phrases-{fingerprint(trunk)}"
    _write(path, {"trunk": trunk, "phrases": listed}, stored_phrase_vectors(trunk, listed))


def cache_phrases(folder: Path) -> None:
    for path in folder.glob("phrases-*.npy"):
        values = _read(path)
        with closing(phrase_store(values["trunk"])) as store:
            store.add(zip(values["phrases"], np.load(path)[:, None], strict=True), at_once=8192)


def _dataset_values(dataset: Dataset) -> dict[str, Any]:
    """Many questions share a passage, so each is written once, with its sentences."""
    rows = [list(astuple(example)) for example in dataset.examples]
    passages: dict[str, int] = {}
    for row in rows if dataset.task == "text" else ():
        row[1] = passages.setdefault(row[1], len(passages))
    split = [(text, sentence_spans(text)) for text in passages]
    return vars(dataset) | {"examples": rows, "passages": split, "report": asdict(dataset.report)}


def _dataset_name(paths: Sequence[str], annotations: Sequence[str]) -> str:
    return f"questions-{fingerprint(paths, annotations)}"


def _regions_name(settings: Settings, folder: str | Path, scored: bool) -> str:
    return (
        f"regions-{fingerprint(settings.trunk, settings.features, Path(folder).as_posix(), scored)}"
    )


def _write(path: Path, values: Any, rows: np.ndarray | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".xz").write_bytes(lzma.compress(json.dumps(values).encode(), preset=2))
    if rows is not None:
        np.save(path.with_suffix(".npy"), rows)


def _read(path: Path) -> Any:
    return json.loads(lzma.decompress(path.with_suffix(".xz").read_bytes()))
