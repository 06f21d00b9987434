"""A lecturer's examples: one CSV with a question and its answer on each row."""

import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten

from alo.data.answer_search import occurrences
from alo.data.formats.cells import spans_of, unpacked
from alo.data.formats.own import ALIASES
from alo.data.formats.source import text_of
from alo.data.limits import check_passage, check_question
from alo.data.photo_folder import match_photos
from alo.data.photos import open_photo
from alo.data.sentences import sentence_of, sentence_spans
from alo.data.tables import Row, read_table
from alo.errors import UserError

FORMAT_VERSION = 1
MAX_EXAMPLES = 24
MAX_BYTES = 2_000_000
_ALIASES = {other: name for other, name in ALIASES.items() if other != "title"}


@dataclass(frozen=True)
class OwnExample:
    place: str  # the file and line, for messages
    title: str
    question: str
    answer: str
    passage: str = ""
    sentence: int = 0  # the one that holds the answer, counted from 1
    photo: Path | None = None
    photo_key: str = ""  # from the file's path, so that links outlast a change of order
    credit: str = ""


def read_own_examples(path: Path) -> list[OwnExample]:
    """Each row has a passage, or a photo in or below the file's folder. A bad row stops all."""
    table = read_table(
        path, ("question", "answer"), aliases=_ALIASES, max_rows=MAX_EXAMPLES, max_bytes=MAX_BYTES
    )
    if not table.rows:
        raise UserError(f"{path.name} has no examples. Add a row under its header.")
    names = [name for row in table.rows if (name := row.get("photo").strip())]
    beside = {name: path.parent / name for name in names if (path.parent / name).is_file()}
    # Searching is slow beside a large folder, so it is only for names that are not exact.
    inexact = [name for name in names if name not in beside]
    photos = beside | (match_photos(path.parent, inexact) if inexact else {})
    examples = []
    for row in table.rows:
        place = f"{path.name}, line {row.line}"
        try:
            examples.append(_example(place, row, photos, path.parent))
        except UserError as error:
            raise UserError(f"{place}: {error}") from None
    return examples


def _first_answer(cell: str) -> str:
    try:
        return next((text_of(text).strip() for text, _ in spans_of(unpacked(cell))), "")
    except (KeyError, TypeError):
        return cell


def _example(place: str, row: Row, photos: dict[str, Path], folder: Path) -> OwnExample:
    question, answer, passage, photo, title, credit = (
        row.get(column).strip()
        for column in ("question", "answer", "passage", "photo", "title", "credit")
    )
    if row.get("format_version").strip() not in ("", str(FORMAT_VERSION)):
        raise UserError("This format_version is newer than this release’s. Update ALO Lab.")
    if bool(passage) == bool(photo):
        raise UserError("Fill in either the column passage or the column photo.")
    check_question(question)
    if answer not in passage:
        answer = _first_answer(answer)
    if not answer:
        raise UserError("The answer is empty. Fill in the right one.")
    title = title or shorten(question, 60, placeholder="…")
    if photo:
        if photo not in photos:
            raise UserError(f"There is no photo {photo} in {folder.resolve()}. Put it there.")
        open_photo(photos[photo])
        name = photos[photo].as_posix().removeprefix(f"{folder.as_posix()}/")
        key = "own-" + re.sub(r"\s", "_", name)
        return OwnExample(
            place, title, question, answer, photo=photos[photo], photo_key=key, credit=credit
        )
    check_passage(passage)
    if not (found := occurrences(passage, answer)):
        raise UserError(f"The answer “{answer}” is not in the passage. Copy it from there.")
    sentence = sentence_of(sentence_spans(passage), found[0].start) + 1
    return OwnExample(place, title, question, found[0].text, passage, sentence)
