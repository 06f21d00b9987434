"""The MRQA shared task's JSON Lines: a header, then a passage and its questions on each line."""

from collections.abc import Iterator

from alo.data.examples import TextExample
from alo.data.formats.records import offset_of, text_example
from alo.data.formats.source import Reading, Source, id_of, text_of


def recognises(source: Source) -> bool:
    asked = source.first.get("qas")
    is_mrqa = isinstance(asked, list) and any(
        "qid" in one for one in asked if isinstance(one, dict)
    )
    return "header" in source.first or is_mrqa


def read(source: Source, reading: Reading) -> Iterator[TextExample]:
    passages = (record for record in source.records if "header" not in record)
    for index, record in enumerate(passages):
        passage = text_of(record["context"])
        for qa in record["qas"]:
            answers = [
                (
                    _spelling(passage, text_of(found["text"]), offset_of(start), offset_of(end)),
                    start,
                )
                for found in qa["detected_answers"]
                for start, end in found["char_spans"]
            ]
            answers = answers or [(text, None) for text in qa["answers"]]
            # The official script scores against `answers`. The detected ones only place labels.
            asked = (id_of(qa["qid"]), passage, qa["question"], answers, str(index))
            yield from text_example(reading.report, *asked, accepted=qa.get("answers") or ())


def _spelling(passage: str, text: str, start: int | None, end: int | None) -> str:
    """MRQA detects answers whatever their case and punctuation, so the span may differ in those."""
    span = passage[start : (end or 0) + 1].strip()  # ends are inclusive
    same = list(filter(str.isalnum, span.lower())) == list(filter(str.isalnum, text.lower()))
    return span if same else text
