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
