import pytest

from alo.data.answers import main_answer, normalise_answer
from alo.metrics.vqa import accuracy


@pytest.mark.parametrize(("matches", "expected"), list(enumerate([0, 0.3, 0.6, 0.9, *[1] * 7])))
def test_ten_answers_are_scored_with_each_left_out(matches, expected):
    assert accuracy("rye", ["rye"] * matches + ["oats"] * (10 - matches)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The Two\tDogs.", "2 dogs"),
        ("none", "0"),
        ("t-shirt", "t shirt"),
        ("t-shirt - red", "tshirt red"),  # a mark that touches a space anywhere is deleted
        ("1,000", "1000"),
        ("3.50", "3.50"),
        ("10:30", "10:30"),
        ("dont know", "don't know"),
        ("its", "its"),
    ],
)
def test_normalising(answer, expected):
    assert normalise_answer(answer) == expected


def test_ten_answers_are_normalised_only_if_they_differ():
    assert accuracy("Two", ["2"] * 10) == 0
    assert accuracy("2\n", ["2"] * 10) == 1
    assert accuracy("Two", ["2"] * 9 + ["3"]) == 1


def test_a_lone_answer_is_matched_once_normalised():
    assert accuracy("2", ["Two."]) == 1
    assert accuracy("3", ["2"]) == 0
    assert accuracy("yes", ["ｙｅｓ"]) == accuracy("café", ["cafe\u0301"]) == 1
    assert (accuracy("a", ["A"]), accuracy("the", ["A"]), accuracy("", ["A"])) == (1, 0, 0)


def test_the_main_answer_pools_spellings():
    assert main_answer(["3", "3", "two", "2", "Two"]) == "2"
