"""The right answers of the questions that the page itself offers."""

from contextlib import suppress
from functools import cache

from alo.data.example_inputs import example_passages, own_examples
from alo.errors import UserError
from alo.report.lesson.cache import read_measured


def known_answer(subject: str, question: str) -> str:
    """`subject` is a passage, or an example photo's key. Empty if the answer is not known."""
    known = {(one.passage, one.question): one.answer for one in example_passages().values()}
    known |= {(one.photo_key, one.question): one.answer for one in own_examples() if one.photo}
    return (_of_the_lesson() | known).get((subject, question), "")


@cache
def _of_the_lesson() -> dict[tuple[str, str], str]:
    cases = []
    with suppress(UserError):  # the Lesson tab says what is wrong
        cases = [
            one for case in read_measured()["cases"].values() for one in (case, case.get("moved"))
        ]
    return {
        (one.get("passage") or one["photo"], one["question"]): one["answer"]
        for one in cases
        if one and "question" in one
    }
