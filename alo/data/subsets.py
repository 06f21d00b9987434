"""Build the files that the shipped grids read, from the folders that `alo download` fills."""

import json
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import Image
from tqdm import tqdm

from alo.data.examples import ImageExample
from alo.data.files import read_text, write_text
from alo.data.formats import read_dataset
from alo.data.photo_folder import find_photos, match_photos
from alo.data.photos import open_photo
from alo.data.question_types import NUMBER_WORDS, answer_type, question_type
from alo.data.splits import changed_prior_split
from alo.data.writing import write_image_examples, write_text_examples
from alo.errors import UserError
from alo.storage import replacing

PHOTOS, OBJECT_PHOTOS = 11_578, 129
# Each share of the photos: its file of usual answers, and its file of changed ones.
_SHARES = {("val_id", "val_ood"): 0.07, ("test_id", "test_ood"): 0.13}
_TRAINING = ("train", "train_rest")
_SIDE = 256

Built = Iterator[tuple[Path, int]]  # each file, with its count of questions or objects


def build_subsets(downloads: Path, out: Path, photos: int = PHOTOS) -> dict[str, Any]:
    """Every part whose downloads are there. The rest is listed under `lacking`."""
    if photos < 20:
        raise UserError("--photos must be at least 20, so that each split gets one.")
    vqa = (
        "vqa-v2"
        if _lacks(downloads, "vqa-cp-v1") and not _lacks(downloads, "vqa-v2")
        else "vqa-cp-v1"
    )
    parts: dict[str, tuple[Sequence[str], Callable[[], Built]]] = {
        "squad/train-rebuilt.json.gz": (["squad"], lambda: _squad(downloads / "squad", out)),
        "vqa/train_questions.json.gz": (
            [vqa, "coco-photos", "cocoqa"],
            lambda: _vqa(downloads, vqa, out / "vqa", photos),
        ),
        "gqa/ood_testdev_tail.json.gz": (["gqa-ood", "gqa-photos"], lambda: _gqa(downloads, out)),
        "objects/instances.json.gz": (
            ["coco-objects", "coco-photos"],
            lambda: _objects(downloads, out),
        ),
    }
    result: dict[str, Any] = {"files": {}, "kept": [], "lacking": {}}
    for last, (needs, build) in parts.items():
        name = last.partition("/")[0]
        if (out / last).exists():  # it is written last, so a part that was cut short is redone
            result["kept"].append(name)
        elif lacking := [one for one in needs if _lacks(downloads, one)]:
            result["lacking"][name] = lacking
        else:
            result["files"] |= {str(path): count for path, count in build()}
    return result


def _lacks(downloads: Path, name: str) -> bool:
    return not any((downloads / name).glob("[!.]*"))


def _squad(folder: Path, out: Path) -> Built:
    for official, name in (("dev-v1.1", "dev-v1.1"), ("train-v1.1", "train-rebuilt")):
        examples = read_dataset(folder / f"{official}.json").examples
        write_text_examples(path := out / "squad" / f"{name}.json.gz", examples)
        yield path, len(examples)


def _vqa(downloads: Path, name: str, out: Path, count: int) -> Built:
    sides = _sides(downloads / name)
    ids = sorted({example.image_id for side in sides for example in side})
    ids = random.Random(0).sample(ids, min(count, len(ids)))
    groups, left = {}, ids
    for files, share in _SHARES.items():
        size = max(1, round(share * len(ids)))
        groups[files], left = set(left[:size]), left[size:]
    groups[_TRAINING] = set(left)
    _copy_photos(downloads / "coco-photos", ids, out / "images", square=True)
    sets = {"cocoqa_train_photos.jsonl.gz": _cocoqa(downloads / "cocoqa", groups[_TRAINING])}
    for files, group in groups.items():
        for file, side in reversed(list(zip(files, sides, strict=True))):
            sets[f"{file}_questions.json.gz"] = [one for one in side if one.image_id in group]
    if empty := [file for file, examples in sets.items() if not examples]:
        raise UserError(f"{empty[0]} would have no question. Raise --photos.")
    for file, examples in sets.items():
        write_image_examples(out / file, examples)
        yield out / file, len(examples)


def _sides(folder: Path) -> Sequence[Sequence[ImageExample]]:
    """The questions with the usual answers, and those with changed ones."""
    if folder.name == "vqa-v2":
        labelled = sorted(folder.glob("v2_OpenEnded_mscoco_*2014_questions.json"))
        return changed_prior_split(read_dataset(labelled).examples)
    names = (f"vqacp_v1_{side}_questions.json" for side in ("train", "test"))
    return [read_dataset(folder / name).examples for name in names]


def _cocoqa(folder: Path, photos: set[str]) -> list[ImageExample]:
    """Its official layout is a file for each field, with a line for each question."""
    records: list[tuple[str, ...]] = []
    for ids in sorted(folder.rglob("img_ids.txt")):
        files = (ids, ids.with_name("questions.txt"), ids.with_name("answers.txt"))
        fields = [[line.strip() for line in read_text(file).strip().splitlines()] for file in files]
        if len(set(map(len, fields))) > 1:
            raise UserError(f"The files in {ids.parent} differ in length. Download them again.")
        records += zip(*fields, strict=True)
    return [
        ImageExample(
            f"cocoqa-{number}",
            photo,
            question,
            (NUMBER_WORDS.get(answer, answer),),
            question_type(question),
            answer_type(answer),
        )
        for number, (photo, question, answer) in enumerate(records, 1)
        if photo in photos
    ]


def _gqa(downloads: Path, out: Path) -> Built:
    for name in ("ood_testdev_head.json", "ood_testdev_tail.json"):
        examples = read_dataset(downloads / "gqa-ood" / name).examples
        ids = [example.image_id for example in examples]
        _copy_photos(downloads / "gqa-photos", ids, out / "gqa" / "images")
        write_image_examples(path := out / "gqa" / f"{name}.gz", examples)
        yield path, len(examples)


def _objects(downloads: Path, out: Path) -> Built:
    """Photos that are in no split of `vqa/`, with their objects' true boxes."""
    if not (out / "vqa" / "images").is_dir():
        raise UserError("The objects' photos must avoid VQA's. Download VQA's files too.")
    file = downloads / "coco-objects" / "annotations" / "instances_val2014.json"
    try:
        coco = json.loads(read_text(file))
        photos = {str(photo["id"]): photo for photo in coco["images"]}
        free = sorted(photos.keys() - match_photos(out / "vqa" / "images", photos).keys())
        chosen = set(random.Random(0).sample(free, min(OBJECT_PHOTOS, len(free))))
        boxes = [
            {key: one[key] for key in ("image_id", "category_id", "bbox")}
            for one in coco["annotations"]
            if str(one["image_id"]) in chosen
        ]
        kept = {"images": [photos[id] for id in sorted(chosen)], "categories": coco["categories"]}
    except (json.JSONDecodeError, KeyError, TypeError):
        raise UserError(f"{file} is not in COCO's layout. Download it again.") from None
    _copy_photos(downloads / "coco-photos", chosen, out / "objects" / "images")
    write_text(
        path := out / "objects" / "instances.json.gz", json.dumps(kept | {"annotations": boxes})
    )
    yield path, len(boxes)


def _copy_photos(folder: Path, ids: Iterable[str], out: Path, square: bool = False) -> None:
    for path in tqdm(find_photos(folder, ids).values(), "Copying photos", unit="photo", delay=2):
        if not (target := out / f"{path.stem}.webp").exists():
            photo = open_photo(path)
            with replacing(target) as scratch:
                small = photo.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC) if square else photo
                small.save(scratch, "WEBP")
