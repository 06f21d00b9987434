"""What is reviewed: a data set with its photos, from files, an upload or a generated world."""

import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from PIL import Image

from alo.data.examples import Dataset, Task
from alo.data.limits import MAX_PASSAGE_CHARACTERS, MAX_QUESTION_CHARACTERS
from alo.data.photo_folder import find_photos
from alo.data.photos import open_photo
from alo.data.uploads import read_upload
from alo.errors import UserError
from alo.experiments.review.rarity import RULE, with_rarity
from alo.settings import Settings
from alo.storage import fingerprint

_BYTES_A_QUESTION = 1000  # with its answers and a row of results
# Task: name, questions, the world's bias, and what a reader of the scores should know.
_SAMPLES = {
    "text": (
        "Generated passages",
        120,
        0.3,
        "Made-up facts, with the answer in the first sentence more often than in any other. "
        "They are far simpler than what the shipped models learned from.",
    ),
    "image": (
        "Generated pictures",
        96,
        0.6,
        "Coloured shapes, where each wording favours half of its answers. The shipped models "
        "learned from photos and have never seen such drawings; models from the Train tab have.",
    ),
}


@dataclass(frozen=True)
class ReviewData:
    dataset: Dataset
    picture: Callable[[str], Image.Image] | None = None  # upright RGB, by image id
    about: str = ""
    rarity_note: str = ""  # how head and tail were told apart, unless the file did so
    size: int = 0  # about how many bytes an upload takes, in memory and on disk


def from_dataset(dataset: Dataset, photos: str | Path | None = None) -> ReviewData:
    if dataset.task == "text":
        return ReviewData(dataset)
    paths = find_photos(photos or ".", (one.image_id for one in dataset.examples))
    # A photo that the file names in two ways is still one photo, and one draw for an interval.
    ids = {path: image_id for image_id, path in reversed(paths.items())}
    examples = [replace(one, image_id=ids[paths[one.image_id]]) for one in dataset.examples]
    dataset = replace(dataset, examples=examples)

    def picture(image_id: str) -> Image.Image:
        try:
            return open_photo(paths[image_id])
        except UserError as error:
            raise UserError(f"{paths[image_id].name}: {error}") from None

    return _ranked(ReviewData(dataset, picture))


def from_upload(
    paths: Sequence[str | Path],
    max_rows: int,
    max_bytes: int,
    max_passage: int = MAX_PASSAGE_CHARACTERS,
) -> ReviewData:
    """Uploaded photos stay on disk for as long as something holds the result."""
    scratch = Path(tempfile.mkdtemp(prefix="alo-data-"))
    with ExitStack() as tidying:
        tidying.callback(shutil.rmtree, scratch, ignore_errors=True)
        dataset, photos = read_upload(paths, scratch, max_rows, max_bytes)
        _check_lengths(dataset, "question", MAX_QUESTION_CHARACTERS)
        size = _BYTES_A_QUESTION * len(dataset.examples)
        if photos:
            size += sum(path.stat().st_size for path in photos.rglob("*"))
            data = replace(from_dataset(dataset, photos), size=size)
            weakref.finalize(data.picture, tidying.pop_all().close)
            return data
    _check_lengths(dataset, "passage", max_passage)
    size += sum(map(sys.getsizeof, {one.passage for one in dataset.examples}))
    return ReviewData(dataset, size=size)


@cache
def sample(task: Task) -> ReviewData:
    """Held-out questions of a generated world: the same ones every time."""
    from alo.worlds import make_world
    from alo.worlds.shapes import draw_scene

    name, count, bias, about = _SAMPLES[task]
    world = make_world(Settings(task=task, bias=bias))
    examples = world.test_id[:count]
    digest = fingerprint([(one.question, one.answers) for one in examples])
    dataset = Dataset(task, "own", name, digest, examples)
    if task == "text":
        return ReviewData(dataset, about=about)
    return _ranked(
        ReviewData(dataset, lambda image_id: draw_scene(world.scenes[image_id], 2), about)
    )


def _check_lengths(dataset: Dataset, part: str, limit: int) -> None:
    """Every row has to open in the comparison view."""
    for one in dataset.examples:
        if (length := len(getattr(one, part))) > limit:
            raise UserError(
                f"The {part} with the id {one.id} has {length:,} characters, and the limit is "
                f"{limit:,}. Shorten it, or leave it out."
            )


def _ranked(data: ReviewData) -> ReviewData:
    dataset = data.dataset
    if any(one.rarity for one in dataset.examples):
        return data
    ranked = replace(dataset, examples=with_rarity(dataset.examples))
    return replace(data, dataset=ranked, rarity_note=RULE)
