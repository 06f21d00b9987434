import pytest
from hypothesis import given
from hypothesis import strategies as st

from alo.data.examples import Answer, TextExample
from alo.data.sentences import answer_sentence, sentence_of, sentence_spans
from tests.alo.data.support import awkward_text, seeded


def sentences(passage):
    return [passage[start:end] for start, end in sentence_spans(passage)]


@pytest.mark.parametrize("gap", [" ", "  ", "\n", "\r\n", "\r\n\r\n"])
@pytest.mark.parametrize(
    "expected",
    [
        [],
        ["Word"],
        ["Dr. Lee paid $3.50."],
        ["Dr. Lee paid $3.50.", "Was it enough?", "It was!"],
        ["The 👩\u200d🎨 left the cafe\u0301.", "Nobody 🙂 saw."],
        ["東京は大きい。", "京都は古い！", "奈良は小さい。"],
        ["שלום עולם.", "מה שלומך?"],
        ["The mill shut.[12]", "It opened again."],
    ],
)
def test_sentences_are_found_whatever_lies_between(expected, gap):
    assert sentences(gap + gap.join(expected) + gap) == expected


def test_a_passage_pasted_in_quotes_is_still_split():
    assert len(sentences('"The mill shut. It opened again."')) == 2


def test_a_passage_of_many_windows_loses_no_boundary():
    expected = [f"Dr. Lee paid ${number}.50 for tea." for number in range(1000)]
    assert sentences(" ".join(expected)) == expected
    assert len(sentences("word " * 5000)) == 1


@seeded
@given(awkward_text | st.text())
def test_spans_are_ordered_and_cover_all_but_white_space(passage):
    spans = sentence_spans(passage)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(one and one == one.strip() for one in sentences(passage))
    assert "".join("".join(sentences(passage)).split()) == "".join(passage.split())
    for index, (start, end) in enumerate(spans):
        assert sentence_of(spans, start) == sentence_of(spans, end - 1) == index


def test_the_earliest_gold_answer_decides_the_sentence():
    passage = "The mill shut. Rye was dear. Oats were not."
    oats, rye = Answer("Oats", 29), Answer("Rye", 15)
    found = [answer_sentence(TextExample("1", passage, "?", one)) for one in [(oats,), (oats, rye)]]
    assert found == [3, 2]
    assert answer_sentence(TextExample("1", passage, "?", ())) == 0
