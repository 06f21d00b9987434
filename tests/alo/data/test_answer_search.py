import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alo.data.answer_search import is_whole, occurrences, occurrences_near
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


@seeded
@given(st.lists(st.sampled_from(["rye", "Rye", "ryes", "oats"])).map(" ".join), st.integers(-2, 60))
def test_the_search_from_an_offset_agrees_with_the_whole_search(passage, offset):
    def nearest(found):
        return min(found, key=lambda one: abs(one.start - offset), default=None), len(found) > 1

    assert nearest(occurrences_near(passage, "rye", offset)) == nearest(occurrences(passage, "rye"))


def test_a_common_word_is_not_followed_through_the_passage():
    found = occurrences_near("rye " * 1000, "rye", 401)
    assert [one.start for one in found] == [396, 400, 404, 408]
