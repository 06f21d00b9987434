"""What stands in the place of results."""

from collections.abc import Callable
from html import escape
from typing import Any

from alo.errors import UserError


def draw_notice(message: str) -> str:
    return f'<p class="notice" role="alert">{escape(message)}</p>'


def draw_progress(trunk: str = "", done_bytes: int = 0, total_bytes: int = 0) -> str:
    words, bar = "Loading the models…", ""
    if trunk:
        words = f"First start: downloading {escape(trunk)}"
    if trunk and total_bytes:
        words += f", {done_bytes / 1e6:.0f} of {total_bytes / 1e6:.0f} MB"
        bar = f'<progress aria-hidden="true" value="{done_bytes}" max="{total_bytes}"></progress>'
    return f'<p class="waiting" role="status">{words}{bar}</p>'


def or_notice(draw: Callable[..., str], *arguments: Any) -> str:
    try:
        return draw(*arguments)
    except UserError as error:
        return draw_notice(str(error))
