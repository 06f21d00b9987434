"""Generated data sets with a dial for their bias."""

from alo.settings import Settings
from alo.worlds.passages import passage_world
from alo.worlds.pictures import picture_world
from alo.worlds.world import World

__all__ = ["World", "make_world"]


def make_world(settings: Settings) -> World:
    """The world of this task and bias. Like a real data set, it is one for all arms and seeds."""
    if settings.task == "text":
        return passage_world(settings.bias, settings.bias_sentence)
    return picture_world(settings.bias)
