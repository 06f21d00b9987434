import unicodedata

import pytest
from hypothesis import given

from alo.data.answer_search import is_whole, occurrences
from alo.data.examples import Answer
from tests.alo.data.support import awkward_text, awkward_words, seeded


@pytest.mark.parametrize(
    ("passage", "text", "expected"),
    [
        ("north, no", "no", [Answer("no", 7)]),
        ("north, No", "no", [Answer("No", 7)]),
        ("Rye or rye or rye", "rye", [Answer("rye", 7), Answer("rye", 14)]),
        ("the old\r\n mill", "old mill", [Answer("old\r\n mill", 4)]),
        ("a cafe\u0301 here", "café", [Answer("cafe\u0301", 2)]),
        ("a café here", "cafe\u0301", [Answer("café", 2)]),
        ("Maß of Lee’s", "lee's", [Answer("Lee’s", 7)]),
        ("locker 007", "7", [Answer("7", 9)]),
        ("rye", "oats", []),
        ("rye", "", []),
    ],
)
def test_the_best_matches(passage, text, expected):
    assert occurrences(passage, text) == expected


def test_scripts_without_spaces_have_a_word_edge_everywhere():
    assert is_whole("東京は大きい", Answer("東京", 0))
    assert not is_whole("cafe\u0301", Answer("cafe", 0))


@seeded
@given(awkward_text, awkward_words, awkward_text)
def test_a_respelt_answer_is_found_with_true_offsets(before, answer, after):
    passage = before + answer + after
    found = occurrences(passage, unicodedata.normalize("NFD", " ".join(answer.upper().split())))
    assert found
    assert all(one.text and passage[one.start : one.end] == one.text for one in found)
