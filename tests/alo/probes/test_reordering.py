import random

import pytest

from alo.data.examples import Answer
from alo.errors import UserError
from alo.probes.reordering import Reordering, locate_answer


def around(passage, answer):
    return Reordering.around(passage, locate_answer(passage, "", answer))


def test_only_the_answers_sentence_moves():
    moved = around("Ann ran. Bob sat.\nCy slept.", "Bob")

    assert [moved.at(place) for place in moved.places] == [
        "Bob sat. Ann ran.\nCy slept.",
        "Ann ran. Bob sat.\nCy slept.",
        "Ann ran. Cy slept.\nBob sat.",
    ]


def test_an_answer_over_two_sentences_keeps_them_together():
    moved = around("Ann ran. Bob sat. Cy slept.", "sat. Cy")

    assert (len(moved.places), moved.at(1)) == (2, "Bob sat. Cy slept. Ann ran.")


def test_a_last_sentence_with_no_stop_does_not_run_into_the_next():
    assert around("Ann ran. Bob sat", "Bob").at(1) == "Bob sat. Ann ran."


def test_of_several_matches_the_question_picks_one():
    passage = "Rome is old. The pope lives in Rome."

    assert locate_answer(passage, "Where does the pope live?", " rome ") == Answer("Rome", 31)


def test_an_answer_that_is_not_there_is_refused():
    with pytest.raises(UserError, match="not in the passage"):
        locate_answer("Ann ran.", "Who?", "Bob")


@pytest.mark.parametrize("seed", range(25))
def test_no_order_loses_a_character_and_any_can_be_reordered_again(seed):
    draw = random.Random(seed)
    endings = draw.choices(["ran.", "paid $3.50 today.", "saw it!", "left Zürich?"], k=5)
    passage = "".join(
        f"Person{number} {ending}" + draw.choice([" ", "  ", "\n\n"])
        for number, ending in enumerate(endings)
    )
    answer = f"Person{draw.randrange(5)}"
    moved = around(passage, answer)

    assert moved.at(moved.home) == passage
    for place in moved.places:
        assert sorted(moved.at(place)) == sorted(passage)
        again = around(moved.at(place), answer)
        assert (again.home, again.at(moved.home)) == (place, passage)
