"""Hide the question: what a reader picks with nothing asked is its habit."""

from collections.abc import Sequence
from typing import Any

from alo.data.limits import check_reading
from alo.data.sentences import sentence_of, sentence_spans
from alo.inference.text import Spans, read_spans
from alo.models import TextModel
from alo.probes import Progress, unheard


def hide_question(
    models: Sequence[TextModel], passage: str, question: str, on_progress: Progress = unheard
) -> list[dict[str, Any]]:
    """`{answers, hidden}`: the best three spans with the question and without it.

    Each is as `ask_text` gives it, with the `sentence` that it starts in, from 1.
    """
    check_reading(models, passage, question)
    results: list[dict[str, Any]] = [{} for _ in models]
    for done, (key, asked) in enumerate({"answers": question, "hidden": ""}.items()):
        on_progress(done, 2)
        for result, (spans,) in zip(results, read_spans(models, [(passage, asked)]), strict=True):
            result[key] = _placed(passage, spans[:3])
    return results


def _placed(passage: str, spans: Spans) -> Spans:
    """The empty span of a reader that abstains lies in sentence 0."""
    sentences = sentence_spans(passage)
    return [
        span | {"sentence": sentence_of(sentences, span["start"]) + 1 if span["text"] else 0}
        for span in spans
    ]
