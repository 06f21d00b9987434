"""From settings to the examples that a run trains on and is scored on."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from alo.data.examples import Dataset, ImageExample, TextExample
from alo.data.formats import read_dataset
from alo.data.sentences import answer_sentence
from alo.data.splits import hold_out, text_split
from alo.errors import UserError
from alo.features.region_store import RegionTable, regions_from_files, regions_from_photos
from alo.settings import PIXELS, Settings
from alo.storage import fingerprint

_FILES = ("data", "annotations", "features", "test", "test_ood", "transfer")
_CHOICES = ("task", "trunk", "images", "transfer_images", "train_split", "limit", "test_limit")


@dataclass(frozen=True)
class HeldOut:
    name: str
    examples: Sequence[Any]
    regions: RegionTable | None = None
    part_of: str = ""  # the role of a set that holds all these examples


@dataclass(frozen=True)
class Source:
    name: str
    digest: str
    train: Sequence[Any]
    tests: dict[str, HeldOut]  # by role: id, ood, all, transfer
    regions: RegionTable | None = None
    validation: HeldOut | None = None
    notes: Sequence[str] = ()  # what was repaired or skipped
    prepared: dict[Any, Any] = field(default_factory=dict)  # work that runs on this source share


def load_source(settings: Settings, device: str = "cpu") -> Source:
    """Twins and seeds get the same object, so the files are read once."""
    return _file_source(settings, device) if settings.data else _world_source(settings)


def sample(examples: Sequence[Any], limit: int) -> Sequence[Any]:
    """The same `limit` examples every time, in their order. 0 keeps all."""
    if not 0 < limit < len(examples):
        return examples
    chosen = np.random.default_rng(0).permutation(len(examples))[:limit]
    return [examples[index] for index in np.sort(chosen)]


def find_regions(
    settings: Settings, examples: Sequence[ImageExample], folder: str | Path, device: str
) -> RegionTable:
    image_ids = {example.image_id for example in examples}
    if settings.features:
        return regions_from_files(settings.features, image_ids)
    return regions_from_photos(folder, image_ids, settings.trunk, device)


def _world_source(settings: Settings) -> Source:
    from alo.worlds import make_world

    if settings.task == "image" and settings.trunk != PIXELS:
        raise UserError(f"A network on {settings.trunk} needs real photos. Add --data.")
    world = make_world(settings)
    regions = RegionTable.in_memory(world.features) if world.features else None
    train, validation = world.train, None
    if settings.keep_best:
        train, held = hold_out(train, settings.validation, seed=0)
        validation = HeldOut("held-out training questions", held, regions)
    tests = {
        role: HeldOut(name, sample(examples, settings.test_limit), regions)
        for role, name, examples in (
            ("id", "new questions with the same bias", world.test_id),
            ("ood", "new questions with the bias moved", world.test_ood),
        )
    }
    name = f"generated {'passages' if settings.task == 'text' else 'pictures'}"
    digest = fingerprint([(one.question, one.answers) for one in train])
    return Source(name, digest, sample(train, settings.limit), tests, regions, validation)


def _file_key(settings: Settings, device: str) -> str:
    paths = [Path(path) for name in _FILES for path in getattr(settings, name)]
    written = [(path.resolve(), path.stat().st_mtime_ns) for path in paths if path.exists()]
    chosen = [getattr(settings, name) for name in (*_FILES, *_CHOICES, "validation", "keep_best")]
    return fingerprint(chosen, written, device)


@cached(LRUCache(2), key=_file_key, condition=threading.Condition())
def _file_source(settings: Settings, device: str) -> Source:
    data = _read(settings, settings.data, settings.annotations)
    files = {
        role: _read(settings, paths)
        for role, paths in zip(
            ("id", "ood", "transfer"),
            (settings.test, settings.test_ood, settings.transfer),
            strict=True,
        )
        if paths
    }
    notes = [
        f"{one.name}: {line}" for one in (data, *files.values()) for line in one.report.lines()
    ]
    held: list[Any] = []
    train = data.examples
    if settings.keep_best or not settings.test:
        train, held = hold_out(train, settings.validation, seed=0)
    if settings.keep_best and not held:
        raise UserError("--keep-best needs validation data. Raise --validation, or add questions.")
    sets = {"id": ("held-out training questions", held)} if held else {}
    sets |= {role: (one.name, list(one.examples)) for role, one in files.items()}
    sets = {role: (name, list(sample(e, settings.test_limit))) for role, (name, e) in sets.items()}

    regions = None
    if settings.task == "text":
        train = sample(text_split(train, settings.train_split), settings.limit)
        if not train:
            raise UserError(f"{data.name} has no question in the split {settings.train_split}.")
        held = text_split(held, settings.train_split) or held
        tests = {role: HeldOut(name, examples) for role, (name, examples) in sets.items()}
        if "id" in tests:
            tests = tests | _by_position(tests["id"], settings.train_split, "ood" in tests)
    else:
        train = sample(train, settings.limit)
        folder = settings.images or Path(settings.data[0]).parent
        regions = find_regions(settings, [*train, *held], folder, device)
        folders = {"transfer": settings.transfer_images or folder}
        tests = {
            role: HeldOut(name, e, find_regions(settings, e, folders.get(role, folder), device))
            for role, (name, e) in sets.items()
        }
    validation = HeldOut("held-out training questions", held, regions) if held else None
    tests = {role: test for role, test in tests.items() if test.examples}
    return Source(data.name, data.digest, train, tests, regions, validation, notes)


def _by_position(test: HeldOut, split: str, has_ood: bool) -> dict[str, HeldOut]:
    """Answers that lie where the training answers did are ID, and the others OOD."""
    if split == "all" or has_ood:
        return {"all": test, "id": replace(test, part_of="all")}
    inside: list[TextExample] = text_split(test.examples, split)
    ids = {example.id for example in inside}
    outside = [one for one in test.examples if one.id not in ids and answer_sentence(one)]
    place = f"sentence {split[1:]}".replace("+", " or later")
    return {
        "all": test,
        "id": HeldOut(f"{test.name}, answer in {place}", inside, part_of="all"),
        "ood": HeldOut(f"{test.name}, answer elsewhere", outside, part_of="all"),
    }


def _read(settings: Settings, paths: Sequence[str], annotations: Sequence[str] = ()) -> Dataset:
    dataset = read_dataset(paths, annotations)
    if dataset.task != settings.task:
        raise UserError(
            f"{dataset.name} holds {dataset.task} questions. Use --task {dataset.task}."
        )
    return dataset
