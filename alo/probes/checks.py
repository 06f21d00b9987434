"""A probe refuses what a plain question would be refused for, before it does any work."""

from collections.abc import Sequence
from typing import Any

from alo.errors import UserError
from alo.inference.limits import check_passage, check_question, check_question_fits


def check_reading(models: Sequence[Any], passage: str, question: str) -> None:
    check_passage(passage)
    check_question(question)
    for model in models:
        if model.settings.task != "text":
            raise UserError("This probe is for passages, and the model answers about photos.")
        check_question_fits(model, question)
        if not model.tokenizer.encode(passage, add_special_tokens=False).ids:
            raise UserError("The passage has no visible characters. Type or paste one.")
