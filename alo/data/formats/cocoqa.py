"""COCO-QA as JSON Lines. Wording types and counts are put as VQA puts them, so the two can mix."""

from collections.abc import Iterator

from alo.data.examples import ImageExample
from alo.data.formats.records import image_example
from alo.data.formats.source import Reading, Source, text_of
from alo.data.question_types import NUMBER_WORDS, keyword


def recognises(source: Source) -> bool:
    first = source.first
    return (
        first.keys() >= {"image_id", "answer", "question_type"}
        and not first.keys() & {"id", "question_id"}  # ids of a user's own must be kept
        and first["question_type"] in ("object", "number", "color", "location")
    )


def read(source: Source, reading: Reading) -> Iterator[ImageExample]:
    for number, record in enumerate(source.records, 1):
        id, answer = f"cocoqa-{number}", text_of(record["answer"]).strip()
        if digits := NUMBER_WORDS.get(keyword(answer)):
            reading.report.repair("a count was written in digits, as VQA does", id)
            answer = digits
        yield from image_example(reading, id, record["image_id"], record["question"], [answer])
