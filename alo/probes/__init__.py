"""Experiments that show why a model answers as it does.

A probe takes `(models, passage or photo, question)` and returns one JSON value for each model.
It only reads the models, so any number of threads may probe them at once.

    position.move_answer       question.hide_question    sentences.weigh_sentences
    words.attribute_words      blind.blind_photo         cover.cover_regions
    effects.split_effects      regions.attribute_regions

Those that can take long have `on_progress(done, total)`. To stop one, raise from it.
`running.run_probe` runs any of them by name, and gives what is needed to draw or save it.
"""

from collections.abc import Callable
from typing import Any

Progress = Callable[[int, int], Any]


def unheard(_done: int, _total: int) -> None:
    """The default `on_progress`."""
