import pytest

from alo.data.photo_folder import find_photos, match_photos
from alo.errors import UserError


@pytest.mark.parametrize(
    ("file", "id"),
    [
        ("val2014/COCO_val2014_000000000042.webp", "42"),
        ("000000000042.jpg", "42"),
        ("n100.jpg", "n100"),
        ("pets/Cat.JPG", "cat.jpg"),
        ("cafe\u0301.png", "café.png"),
        ("pets/cat.jpg", "C:\\Photos\\pets\\cat.jpg"),
        ("007.png", "007"),
    ],
)
def test_ways_to_name_a_photo(saved, tmp_path, file, id):
    path = saved(file, "")
    saved("7.png", "")
    assert find_photos(tmp_path, [id]) == {id: path}


def test_a_name_in_two_folders_needs_its_path(saved, tmp_path):
    saved("a/cat.jpg", "")
    second = saved("b/cat.jpg", "")
    assert find_photos(tmp_path, ["b/cat.jpg"]) == {"b/cat.jpg": second}
    with pytest.raises(UserError, match=r"a/cat\.jpg or b/cat\.jpg"):
        find_photos(tmp_path, ["cat.jpg"])


def test_nothing_outside_the_folder_is_found(saved, tmp_path):
    outside, inside = saved("outside.jpg", ""), saved("photos/cat.jpg", "")
    inside.with_name("link.jpg").symlink_to(outside)
    assert match_photos(inside.parent, ["../outside.jpg", str(outside), "link.jpg"]) == {}


def test_missing_photos_are_counted_and_named(saved, tmp_path):
    saved("cat.jpg", "")
    with pytest.raises(UserError, match=r"1 of 2 photos .*\(dog\)"):
        find_photos(tmp_path, ["cat", "dog", "dog"])
    with pytest.raises(UserError, match="no folder"):
        find_photos(tmp_path / "absent", ["cat"])
