"""A passage cut into numbered sentences, and into pieces by the answers that cover them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from alo.data.sentences import sentence_spans


@dataclass(frozen=True)
class Piece:
    text: str
    ranks: tuple[int, ...]  # of the answers that cover it, best first
    ending: tuple[int, ...]  # of those that end with it


@dataclass(frozen=True)
class Sentence:
    number: int
    pieces: list[Piece]
    starting: tuple[int, ...]  # ranks of the answers that start in it

    @property
    def marked(self) -> bool:
        return any(piece.ranks for piece in self.pieces)


def mark_passage(passage: str, answers: Sequence[Mapping[str, Any]]) -> list[Sentence]:
    """The pieces, joined, are the passage exactly. Answers may overlap and cross sentences."""
    starts = [0, *(start for start, _ in list(sentence_spans(passage))[1:])]
    spans = {rank: (one["start"], one["end"]) for rank, one in enumerate(answers, 1)}
    pieces: list[list[Piece]] = [[] for _ in starts]
    cuts = sorted({*starts, len(passage), *(edge for span in spans.values() for edge in span)})
    for start, end in pairwise(cuts):
        ranks = tuple(rank for rank, span in spans.items() if span[0] <= start < span[1])
        ending = tuple(rank for rank in ranks if spans[rank][1] == end)
        pieces[bisect_right(starts, start) - 1].append(Piece(passage[start:end], ranks, ending))
    homes = {rank: bisect_right(starts, span[0]) for rank, span in spans.items()}
    return [
        Sentence(number, own, tuple(rank for rank, home in homes.items() if home == number))
        for number, own in enumerate(pieces, 1)
    ]


def answer_places(sentences: Sequence[Sentence]) -> list[str]:
    """`sentence 3` for each answer, in order of rank."""
    homes = sorted((rank, one.number) for one in sentences for rank in one.starting)
    return [f"sentence {number}" for _, number in homes]
