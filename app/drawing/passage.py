"""A passage, a sentence to a line, with the answers marked by rank."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from alo.report.marks import Piece, Sentence

_SHOWN_WHOLE = 8  # sentences; in a longer passage, runs with no answer are folded


def draw_passage(sentences: Sequence[Sentence]) -> str:
    """Numbers and ranks are attributes that CSS shows, so copying gives the passage alone."""
    parts = []
    for marked, group in groupby(sentences, key=lambda sentence: sentence.marked):
        run = list(group)
        lines = "".join(map(_line, run))
        if not marked and len(run) > 2 and len(sentences) > _SHOWN_WHOLE:
            summary = f"<summary>Sentences {run[0].number} to {run[-1].number}</summary>"
            lines = f"<details>{summary}{lines}</details>"
        parts.append(lines)
    return f'<div class="marked-passage" tabindex="0">{"".join(parts)}</div>'


def _line(sentence: Sentence) -> str:
    text = "".join(map(_piece, sentence.pieces))
    return f'<p class="sentence" data-number="{sentence.number}"><span dir="auto">{text}</span></p>'


def _piece(piece: Piece) -> str:
    if not piece.ranks:
        return escape(piece.text)
    ranks = " ".join(map(str, piece.ranks))
    tags = "".join(f'<sup data-rank="{rank}"></sup>' for rank in piece.ending)
    return f'<mark data-ranks="{ranks}">{escape(piece.text)}</mark>{tags}'
