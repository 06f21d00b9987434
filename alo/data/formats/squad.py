"""SQuAD 1.1 and 2.0: articles of paragraphs of questions."""

from collections.abc import Iterator

from alo.data.examples import TextExample
from alo.data.formats.records import text_example
from alo.data.formats.source import Reading, Source, id_of, text_of


def recognises(source: Source) -> bool:
    return isinstance(source.first.get("data"), list)


def read(source: Source, reading: Reading) -> Iterator[TextExample]:
    articles = (article for record in source.records for article in record["data"])
    for index, article in enumerate(articles):
        title = text_of(article.get("title")).strip() or str(index)
        for place, paragraph in enumerate(article["paragraphs"]):
            for number, qa in enumerate(paragraph["qas"]):
                id = id_of(qa.get("id")) or f"{index}-{place}-{number}"
                given = [] if qa.get("is_impossible") is True else qa["answers"]
                answers = [(answer["text"], answer.get("answer_start")) for answer in given]
                yield from text_example(
                    reading.report, id, paragraph["context"], qa["question"], answers, title
                )
