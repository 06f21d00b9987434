"""The pictures that take the place of a photo in the blind test."""

from functools import cache

from PIL import Image

from alo.data.photos import open_photo
from alo.examples import example_photos

BLANK = Image.new("RGB", (224, 224), (128, 128, 128))
_OTHERS = 4


def other_photos(photo: Image.Image) -> dict[str, Image.Image]:
    """The first examples that are not this photo."""
    names = list(example_photos())[: _OTHERS + 1]
    differing = [name for name in names if example_picture(name).tobytes() != photo.tobytes()]
    return {name: example_picture(name) for name in differing[:_OTHERS]}


@cache
def example_picture(name: str) -> Image.Image:
    return open_photo(example_photos()[name].path)
