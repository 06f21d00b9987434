"""What one question may ask for. Anything past a limit is refused before any work is done."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from alo.data.files import read_text
from alo.errors import UserError
from alo.tasks import TASKS, TEXT, Task

MAX_PASSAGE_CHARACTERS = 60_000
MAX_QUESTION_CHARACTERS = 500


def check_passage(passage: str) -> None:
    _check("passage", passage, MAX_PASSAGE_CHARACTERS)


def check_question(question: str) -> None:
    _check("question", question, MAX_QUESTION_CHARACTERS)


def check_question_fits(model: Any, question: str) -> None:
    """A model would otherwise answer a question whose end it has not read."""
    tokens = len(model.tokenizer.encode(question, add_special_tokens=False).ids)
    if tokens > (limit := model.settings.question_tokens):
        raise UserError(
            f"The question has {tokens} word pieces, and this model reads {limit}. Shorten it."
        )
    if not tokens:
        raise UserError("The question has no visible characters. Type one.")


def _check(what: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise UserError(
            f"The {what} has {len(text):,} characters, and the limit is {limit:,}. Shorten it."
        )
    if not text.strip():
        raise UserError(f"The {what} is empty. Type or paste one.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UserError(f"The {what} holds a broken character. Type or paste it again.") from None


def check_models(models: Sequence[Any], task: Task, question: str) -> None:
    check_question(question)
    for model in models:
        if (own := TASKS[model.settings.task]) is not task:
            raise UserError(
                f"This model answers questions about {own.subjects}. Give it a {own.subject}."
            )
        check_question_fits(model, question)


def check_reading(models: Sequence[Any], passage: str, question: str) -> None:
    check_passage(passage)
    check_models(models, TEXT, question)
    # The start nearly always settles it, and a long passage is slow to tokenise.
    for model in models:
        parts = (passage[:200], passage)
        if not any(model.tokenizer.encode(part, add_special_tokens=False).ids for part in parts):
            raise UserError("The passage has no visible characters. Type or paste one.")


def read_passage(path: Path) -> str:
    check_passage(passage := read_text(path, 100 * MAX_PASSAGE_CHARACTERS))
    return passage
