from hypothesis import given, settings
from hypothesis import strategies as st

from alo.report.marks import Piece, answer_places, mark_passage

WORDS = [
    "Dr. Lee",
    "paid",
    "$3.50.",
    "It rained.",
    "👩‍🚀",
    "e\u0301",
    "東京。",
    "שלום",
    "\r\n",
    " ",
]


def test_overlapping_answers_are_cut_at_every_edge():
    answers = [{"start": 9, "end": 16}, {"start": 12, "end": 16}, {"start": 0, "end": 3}]

    first, second = mark_passage("One day. In 1869 too.", answers)

    assert first.pieces == [Piece("One", (3,), (3,)), Piece(" day. ", (), ())]
    assert second.pieces[:2] == [Piece("In ", (1,), ()), Piece("1869", (1, 2), (1, 2))]
    assert answer_places([first, second]) == ["sentence 2", "sentence 2", "sentence 1"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), min_size=1).map(" ".join), st.data())
def test_pieces_rebuild_the_passage_and_each_answer(passage, data):
    edges = st.lists(st.integers(0, len(passage)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = data.draw(st.lists(edges, max_size=3))

    sentences = mark_passage(passage, [{"start": start, "end": end} for start, end in spans])

    pieces = [piece for sentence in sentences for piece in sentence.pieces]
    assert "".join(piece.text for piece in pieces) == passage
    for rank, (start, end) in enumerate(spans, 1):
        assert "".join(piece.text for piece in pieces if rank in piece.ranks) == passage[start:end]
        assert sum(rank in piece.ending for piece in pieces) == 1
