"""Photos as people bring them, all the way to answers and boxes."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from alo.checkpoints.loading import load_model
from alo.data.example_inputs import example_picture
from alo.data.photos import open_photo
from alo.features.detector import overlaps
from alo.features.object_names import OBJECT_NAMES
from alo.features.trunks import PHOTO_TRUNK, load_trunk
from alo.inference.comparison import compare
from alo.inference.image import ask_image
from app import photo_store

PAIR = "image-butd-plain-shifted"


@pytest.fixture(scope="module")
def twins():
    return [load_model(PAIR), load_model(f"{PAIR}-alo")]


def test_a_rotated_photo_has_its_regions_where_the_upright_one_shows_them(twins):
    upright, place = Image.new("RGB", (400, 800), "white"), (20, 60, 320, 360)
    upright.paste(example_picture("cat").crop((75, 0, 375, 300)), place)
    file, tags = io.BytesIO(), Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(file, "PNG", exif=tags)

    results = ask_image(twins, open_photo(file), "What color is the cat?")

    assert results == ask_image(twins, upright, "What color is the cat?")
    assert results[0]["regions"][0]["name"] == "cat"
    assert overlaps(np.array(place), np.array([results[0]["regions"][0]["box"]])) > 0.6


def test_all_attention_is_on_named_boxes(twins):
    for column in ask_image(twins, example_picture("coffee"), "What color is the spoon?"):
        regions = column["regions"] + column["other_regions"]
        weights = [one["weight"] for one in regions]

        assert sum(weights) == pytest.approx(1, abs=1e-4)
        assert weights == sorted(weights, reverse=True)
        assert {one["name"] for one in regions} <= set(OBJECT_NAMES)
        assert regions[0]["name"] == "spoon"


def test_the_page_and_the_command_give_one_answer_for_a_large_photo(twins):
    photo = example_picture("astronaut").resize((2500, 3301))
    kept = photo_store.fetch(photo_store.keep(photo))

    shown = compare(twins, kept.image, "Is there a flag?", full_size=kept.full_size).record()
    asked = ask_image(twins, photo, "Is there a flag?")

    assert kept.image.size != photo.size
    for column, result in zip(shown["columns"], asked, strict=True):
        assert column["answers"] == result["answers"]
        for key in ("regions", "other_regions"):
            near = [one | {"box": pytest.approx(one["box"], abs=3)} for one in result[key]]
            assert column[key] == near


@pytest.mark.parametrize("size", [(1, 1), (20_000, 40), (1, 3000)])
def test_any_shape_gets_answers_and_boxes_inside_it(twins, size):
    for column in ask_image(twins, Image.new("RGB", size, "teal"), "What color is it?"):
        assert 0 < sum(one["probability"] for one in column["answers"]) <= 1.0001
        assert len(column["regions"]) == 3
        for x1, y1, x2, y2 in (one["box"] for one in column["regions"]):
            assert 0 <= x1 < x2 <= size[0] and 0 <= y1 < y2 <= size[1]


def test_a_photo_goes_through_the_trunk_once_for_both_twins_and_all_questions(twins):
    photo, passes = Image.new("RGB", (31, 17), "olive"), []

    with load_trunk(PHOTO_TRUNK).box_head.register_forward_hook(lambda *_: passes.append(1)):
        compare(twins, photo, "What is it?")
        compare(twins, photo.copy(), "Is it green?")
        assert len(passes) == 1
        photo.putpixel((0, 0), (0, 0, 255))
        compare(twins, photo, "What is it?")
        assert len(passes) == 2
