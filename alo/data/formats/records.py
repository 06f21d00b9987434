"""Check one record and make an example of it, noting each repair and each record left out."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from alo.data.examples import Answer, ImageExample, ReadReport, TextExample
from alo.data.formats.source import Reading, text_of
from alo.data.question_types import answer_type, question_type


def text_example(
    report: ReadReport,
    id: str,
    passage: Any,
    question: Any,
    answers: Sequence[tuple[Any, Any]],
    article: str,
    where: str = "",
) -> Iterator[TextExample]:
    """Yield the example if it is sound. `answers` holds (text, start or None)."""
    where = where or id
    passage, question = text_of(passage), text_of(question).strip()
    if not passage.strip() or not question:
        report.skip(f"the {'passage' if question else 'question'} is empty", where)
        return
    given = [(text_of(text), _offset(start)) for text, start in answers]
    placed = [_place(passage, text, start) for text, start in given]
    kept = tuple(answer for answer, _ in placed if answer)
    if given and not kept:
        blank = not any(text.strip() for text, _ in given)
        report.skip(f"the answer is {'empty' if blank else 'not in the passage'}", where)
        return
    for repair in dict.fromkeys(repair for _, repair in placed if repair):
        report.repair(repair, where)
    yield TextExample(id, passage, question, kept, article)


def image_example(
    reading: Reading,
    id: str,
    image_id: Any,
    question: Any,
    answers: Sequence[Any],
    *,
    wording: Any = "",
    kind: Any = "",
    rarity: str = "",
    where: str = "",
) -> Iterator[ImageExample]:
    """Yield the example if it is sound. Question and answer types are worked out if not given."""
    photo, question = text_of(image_id).strip(), text_of(question).strip()
    given = tuple(filter(None, (text_of(answer).strip() for answer in answers)))
    parts = {"photo": photo, "question": question, "answer": given or not reading.need_answers}
    for part, present in parts.items():
        if not present:
            reading.report.skip(f"the {part} is empty", where or id)
            return
    wording = text_of(wording).strip().lower() or question_type(question)
    kind = text_of(kind).strip().lower() or answer_type(max(given, key=given.count, default=""))
    yield ImageExample(id, photo, question, given, wording, kind, rarity)


def _offset(value: Any) -> int | None:
    """Spreadsheets write 12 as 12.0. What is no offset at all counts as a wrong one."""
    if type(value) is int:
        return value
    if not (text := text_of(value).strip()):
        return None
    return int(whole[1]) if (whole := re.fullmatch(r"(\d{1,9})(?:[.,]0{1,2})?", text)) else -1


def _place(passage: str, text: str, start: int | None) -> tuple[Answer | None, str]:
    """The answer's span, and the repair that it took, if any."""
    wanted = text.strip()
    if wanted and start is not None and start >= 0 and passage.startswith(text, start):
        return Answer(wanted, start + text.index(wanted)), ""
    found = _occurrences(passage, wanted) if wanted else []
    if not found:
        return None, "one of several answers is not in the passage, and was left out"
    answer = min(found, key=lambda one: abs(one.start - (start or 0)))
    if answer.text != wanted:
        return answer, "the answer's letter case or spacing was taken from the passage"
    if start is not None:
        return answer, "answer_start was moved to the answer's text"
    return answer, "the answer occurs more than once, and the first was taken" * (len(found) > 1)


def _occurrences(passage: str, text: str) -> list[Answer]:
    """Whole words come before parts of words, and exact spelling before loose."""
    loose = r"\s+".join(map(re.escape, text.split()))
    found = [Answer(one[0], one.start()) for one in re.finditer(loose, passage, re.IGNORECASE)]
    whole = [one for one in found if _at_edge(passage, one.start) and _at_edge(passage, one.end)]
    found = whole or found
    return [one for one in found if one.text == text] or found


def _at_edge(passage: str, offset: int) -> bool:
    return offset in (0, len(passage)) or not passage[offset - 1 : offset + 1].isalnum()
