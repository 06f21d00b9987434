"""Lighter sessions than Gradio's own."""

from types import SimpleNamespace
from typing import Any

from gradio import state_holder


class _Session(state_holder.SessionState):
    """Gradio's keeps a copy of the page and its last values, for deep links, which are not offered.

    With a photo on the page that is over a megabyte a visitor, and making it is most of the work
    of opening the page.
    """

    def __init__(self, page: Any) -> None:
        nothing_to_copy: Any = SimpleNamespace(default_config=page.default_config, blocks={})
        super().__init__(nothing_to_copy)
        self.blocks_config.config_for_block = lambda *_: {}  # type: ignore

    def _update_value_in_config(self, key: int, value: Any) -> None:
        pass


def keep_no_pages() -> None:
    state_holder.SessionState = _Session  # type: ignore[misc, assignment]
