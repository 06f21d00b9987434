"""Buttons that pick an example photo or a question about it."""

from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path

from alo.data.example_inputs import ExamplePhoto
from alo.data.photos import open_photo

from .photo import photo_address


def draw_gallery(examples: Mapping[str, ExamplePhoto], chosen: str) -> str:
    buttons = "".join(
        f'<button data-choice="{escape(key)}" aria-pressed="{str(key == chosen).lower()}">'
        f'<img src="{_thumbnail(one.path)}" alt="{escape(one.description)}"></button>'
        for key, one in examples.items()
    )
    return f'<div class="example-photos" role="group" aria-label="Example photos">{buttons}</div>'


def draw_suggestions(questions: Sequence[str]) -> str:
    buttons = "".join(
        f'<button data-choice="{escape(question)}">{escape(question)}</button>'
        for question in questions
    )
    return f'<div class="suggestions" role="group" aria-label="Questions to try">{buttons}</div>'


@cache
def _thumbnail(path: Path) -> str:
    return photo_address(open_photo(path), side=220)
