"""SQuAD 1.1 and 2.0: articles of paragraphs of questions."""

from collections.abc import Iterator

from alo.data.examples import TextExample
from alo.data.formats.cells import spans_of
from alo.data.formats.records import text_example
from alo.data.formats.source import Reading, Source, id_of, text_of


def recognises(source: Source) -> bool:
    articles = source.first.get("data")
    return isinstance(articles, list) and all(
        not isinstance(one, dict) or "paragraphs" in one for one in articles[:1]
    )


def read(source: Source, reading: Reading) -> Iterator[TextExample]:
    articles = (article for record in source.records for article in record["data"])
    for index, article in enumerate(articles):
        title = text_of(article.get("title")).strip() or str(index)
        for place, paragraph in enumerate(article["paragraphs"]):
            for number, qa in enumerate(paragraph["qas"]):
                id = id_of(qa.get("id")) or f"{index}-{place}-{number}"
                given = [] if qa.get("is_impossible") is True else qa["answers"]
                asked = (id, paragraph["context"], qa["question"], spans_of(given), title)
                yield from text_example(reading.report, *asked, accepted=qa.get("accepted", ()))
