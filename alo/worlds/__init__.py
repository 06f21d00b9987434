"""Generated data sets with a dial for their bias."""

from alo.settings import Settings
from alo.worlds.passages import passage_world
from alo.worlds.pictures import picture_world
from alo.worlds.world import World

__all__ = ["World", "make_world"]


def make_world(settings: Settings) -> World:
    """The world of this task, bias and seed. Nothing here can tell which arm is training."""
    if settings.task == "text":
        return passage_world(settings.bias, settings.bias_sentence, settings.seed)
    return picture_world(settings.bias, settings.seed)
