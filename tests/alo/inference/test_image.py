"""Photos as people bring them, all the way to answers and boxes."""

import io

import pytest
from PIL import ExifTags, Image

from alo.checkpoints.loading import load_model
from alo.comparison import compare
from alo.data.photos import open_photo
from alo.features.trunks import PHOTO_TRUNK, load_trunk
from alo.inference.image import ask_image, regions_of

PAIR = "image-butd-plain-shifted"


@pytest.fixture(scope="module")
def twins():
    return [load_model(PAIR), load_model(f"{PAIR}-alo")]


def test_a_rotated_photo_has_its_regions_where_the_upright_one_shows_them(twins):
    upright, corner = Image.new("RGB", (240, 480), "white"), (0, 0, 80, 120)
    upright.paste("red", corner)
    file, tags = io.BytesIO(), Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(file, "PNG", exif=tags)

    photo = open_photo(file)

    assert ask_image(twins, photo, "What is red?") == ask_image(twins, upright, "What is red?")
    regions = regions_of(twins[0], photo)
    boxes = regions.boxes * (photo.size * 2)
    assert boxes[regions.grid[1, 1]] == pytest.approx(corner, abs=41)  # a cell is 20 × 40


@pytest.mark.parametrize("size", [(1, 1), (20_000, 40), (1, 3000)])
def test_any_shape_gets_answers_and_boxes_inside_it(twins, size):
    for column in ask_image(twins, Image.new("RGB", size, "teal"), "What color is it?"):
        assert 0 < sum(one["probability"] for one in column["answers"]) <= 1.0001
        assert len(column["regions"]) == 3
        for x1, y1, x2, y2 in (one["box"] for one in column["regions"]):
            assert 0 <= x1 < x2 <= size[0] and 0 <= y1 < y2 <= size[1]


def test_a_photo_goes_through_the_trunk_once_for_both_twins_and_all_questions(twins):
    photo, passes = Image.new("RGB", (31, 17), "olive"), []

    with load_trunk(PHOTO_TRUNK).register_forward_hook(lambda *_: passes.append(1)):
        compare(twins, photo, "What is it?")
        compare(twins, photo.copy(), "Is it green?")
        assert len(passes) == 1
        photo.putpixel((0, 0), (0, 0, 255))
        compare(twins, photo, "What is it?")
        assert len(passes) == 2
