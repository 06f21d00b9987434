import pytest

from alo.data.question_types import answer_type, question_type


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many people are in the boat?", "how many people are in"),
        ("  WHAT COLOUR is the cup", "what color is the"),
        ("Is there an oar?", "is there"),
        ("Island or coast?", "none of the above"),
        ("", "none of the above"),
    ],
)
def test_the_longest_opening_of_whole_words_wins(question, expected):
    assert question_type(question) == expected


def test_answer_types():
    kinds = [answer_type(answer) for answer in (" Yes", "no", "12", "Two", "red")]
    assert kinds == ["yes/no", "yes/no", "number", "number", "other"]


@pytest.mark.parametrize("typed", ["Yes.", "yes!", "ｙｅｓ", "\xa0YES "])
def test_an_answer_has_its_type_however_it_is_typed(typed):
    assert answer_type(typed) == "yes/no"


def test_a_question_has_its_type_however_it_is_typed():
    assert question_type("Ｈｏｗ\xa0many cups？") == "how many"
