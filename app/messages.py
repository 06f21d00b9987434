"""Messages for the visitor. Gradio's pop-ups are HTML, so everything is escaped here."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from html import escape
from typing import Any

import gradio as gr

from alo.errors import UserError, explained

_as_html = partial(escape, quote=False)


def tell(message: str) -> None:
    gr.Info(_as_html(message), title="Note")


@contextmanager
def refusals(written: Callable[[str], str] = _as_html) -> Iterator[None]:
    try:
        with explained():
            yield
    except UserError as error:
        message = written(str(error))
        raise gr.Error(message, title="That did not work", print_exception=False) from None


def friendly(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Show a `UserError` from a callback, or a generator, as a pop-up. Outputs stay as they are."""

    @wraps(callback)
    def call(*args: Any, **kwargs: Any) -> Any:
        with refusals():
            return callback(*args, **kwargs)

    @wraps(callback)
    def stream(*args: Any, **kwargs: Any) -> Iterator[Any]:
        with refusals():
            yield from callback(*args, **kwargs)

    return stream if inspect.isgeneratorfunction(callback) else call
