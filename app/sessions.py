"""Lighter sessions than Gradio's own."""

from typing import Any

from gradio import state_holder


class _Session(state_holder.SessionState):
    """Gradio's keeps a copy of the page and its last values, for deep links, which are not offered.

    With a photo on the page that is over a megabyte a visitor, and it outlasts the visit.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.config_values = {}

    def _update_value_in_config(self, key: int, value: Any) -> None:
        pass


def keep_no_pages() -> None:
    state_holder.SessionState = _Session  # type: ignore[misc, assignment]
