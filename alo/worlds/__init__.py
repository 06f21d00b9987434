"""Generated data sets with a dial for their bias."""

from alo.settings import Settings
from alo.tasks import TASKS
from alo.worlds.world import World

__all__ = ["World", "make_world"]


def make_world(settings: Settings) -> World:
    """The world of this task and bias. Like a real data set, it is one for all arms and seeds."""
    return TASKS[settings.task].world.world_of(settings)
