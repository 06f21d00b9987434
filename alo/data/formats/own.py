"""A user's own CSV, JSON Lines or JSON list: question and answer, with a passage or a photo."""

from collections.abc import Iterator
from typing import Any

from alo.data.examples import ImageExample, TextExample
from alo.data.formats.records import image_example, text_example
from alo.data.formats.source import Reading, Source, text_of
from alo.data.tables import column_name, parse_table
from alo.errors import UserError

_OTHER_NAMES = {
    "passage": "passages context paragraph",
    "photo": "photos image images picture image_id photo_id file filename file_name",
    "question": "questions",
    "answer": "answers answer_text",
    "answer_start": "answerstart",
    "id": "question_id qid",
    "article": "title",
}
ALIASES = {other: name for name, others in _OTHER_NAMES.items() for other in others.split()}

Record = dict[str, Any]


def recognises(source: Source) -> bool:
    return bool(source.table) or "question" in _renamed(source.first)


def read(source: Source, reading: Reading) -> Iterator[TextExample | ImageExample]:
    records = _records(source, reading)
    columns = {column for _, record in records for column in record}
    if records and not columns & {"passage", "photo"}:
        raise UserError(f"{source.name} has no column named passage or photo. Add one of them.")
    if records and "answer" not in columns:
        raise UserError(f"{source.name} has no field named answer. Add one to each record.")
    articles: dict[str, str] = {}
    for number, (where, record) in enumerate(records, 1):
        id = text_of(record.get("id")).strip() or str(number)
        if "passage" in columns:
            passage = text_of(record.get("passage"))
            article = text_of(record.get("article")).strip()
            article = article or articles.setdefault(passage, str(len(articles)))
            yield from text_example(
                reading.report, id, passage, record.get("question"), _spans(record), article, where
            )
        else:
            yield from image_example(
                reading,
                id,
                record.get("photo"),
                record.get("question"),
                _listed(record.get("answer")),
                wording=record.get("question_type"),
                kind=record.get("answer_type"),
                rarity=text_of(record.get("rarity")).strip().lower(),
                where=where,
            )


def _records(source: Source, reading: Reading) -> list[tuple[str, Record]]:
    if not source.table:
        return [(f"record {n}", _renamed(record)) for n, record in enumerate(source.records, 1)]
    table = parse_table(
        source.table,
        ("question", "answer"),
        name=source.name,
        aliases=ALIASES,
        max_rows=reading.max_rows,
    )
    return [(f"line {row.line}", row.cells) for row in table.rows]


def _renamed(record: Record) -> Record:
    """A field under its proper name wins over one under another name."""
    plain = {column_name(key): value for key, value in record.items()}
    return {ALIASES[key]: value for key, value in plain.items() if key in ALIASES} | plain


def _spans(record: Record) -> list[tuple[Any, Any]]:
    answer, start = record.get("answer"), record.get("answer_start")
    if isinstance(answer, dict):  # how Hugging Face Datasets exports SQuAD
        answer, start = answer["text"], answer.get("answer_start")
    starts = iter(_listed(start))
    return [
        (one["text"], one.get("answer_start"))
        if isinstance(one, dict)
        else (one, next(starts, None))
        for one in _listed(answer)
    ]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
