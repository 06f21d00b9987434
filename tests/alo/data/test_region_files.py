import base64

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from alo.data.region_files import read_region_file
from alo.errors import UserError
from tests.alo.data.support import seeded

FEATURES = np.arange(6, dtype="<f4").reshape(2, 3)
BOXES = np.array([[0, 0, 100, 50], [50, 25, 210, 100]], dtype="<f4")  # in a 200 × 100 photo
FINITE = st.floats(allow_nan=False, allow_infinity=False, width=32)
SHARES = [[0, 0, 0.5, 0.5], [0.25, 0.25, 1, 1]]


def line(id, features=FEATURES):
    encoded = (base64.b64encode(array.tobytes()).decode() for array in (BOXES, features))
    return "\t".join([id, "200", "100", "2", *encoded]) + "\n"


@pytest.fixture
def gqa_info(saved, tmp_path):
    for number in (0, 1):
        with h5py.File(tmp_path / f"gqa_objects_{number}.h5", "w") as file:
            file["features"] = np.pad([FEATURES + number], [(1, 0), (0, 3), (0, 0)])
            file["bboxes"] = np.pad([BOXES], [(1, 0), (0, 3), (0, 0)])
    place = {"idx": 1, "objectsNum": 2, "width": 200, "height": 100}
    return saved("gqa_objects_info.json", {f"n{n}": place | {"file": n} for n in (0, 1)})


@pytest.mark.parametrize("name", ["regions.tsv", "regions.tsv.gz"])
@pytest.mark.parametrize("above", ["", "\ufeff", "\r\n", "image_id\timage_w\n"])
def test_bottom_up_tsv(saved, name, above):
    found = dict(read_region_file(saved(name, above + line("7") + line("8"))))
    assert list(found) == ["7", "8"]
    assert found["8"].features.tolist() == FEATURES.tolist()
    assert found["8"].boxes.tolist() == SHARES


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (line("8")[:-6], "line 2: the regions are damaged"),
        (line("8", FEATURES * np.nan), "line 2: the regions are damaged"),
        (line("8").replace("\t", " "), "line 2: expected image_id"),
        (line("8", FEATURES[:, :2]), "mixes feature widths"),
    ],
)
def test_lines_are_streamed_until_a_bad_one(saved, second, message):
    photos = read_region_file(saved("regions.tsv", line("7") + second))
    assert next(photos)[0] == "7"
    with pytest.raises(UserError, match=message):
        next(photos)


@pytest.mark.parametrize("separator", [",", ";", ", "])
def test_other_separators(saved, separator):
    content = (line("7").replace("\n", "\t\n") + "\t\t\n").replace("\t", separator)
    ((id, regions),) = read_region_file(saved("a.tsv", content))
    assert (id, regions.features.tolist()) == ("7", FEATURES.tolist())


def test_whole_numbers_written_with_a_point(saved):
    ((id, regions),) = read_region_file(saved("a.tsv", line("7.0").replace("\t2\t", "\t2.0\t")))
    assert (id, regions.boxes.tolist()) == ("7", SHARES)


@seeded
@given(arrays("<f4", st.tuples(st.just(2), st.integers(1, 9)), elements=FINITE), st.data())
def test_features_read_back_exactly_and_a_cut_line_is_never_misread(saved, features, data):
    whole = line("7", features)
    for _, regions in read_region_file(saved("a.tsv", whole * 2)):
        assert np.array_equal(regions.features, features)
    cut = whole[: data.draw(st.integers(1, len(whole) - 2))]
    with pytest.raises(UserError):
        list(read_region_file(saved("a.tsv", whole + cut)))


def test_gqa_features_lose_their_padding(gqa_info):
    ids_by_path = {
        gqa_info: ["n0", "n1"],
        gqa_info.parent: ["n0", "n1"],
        gqa_info.with_name("gqa_objects_1.h5"): ["n1"],
    }
    for path, ids in ids_by_path.items():
        found = dict(read_region_file(path))
        assert list(found) == ids
        assert found["n1"].features.tolist() == (FEATURES + 1).tolist()
        assert found["n1"].boxes.tolist() == SHARES


def test_damaged_or_missing_gqa_files_are_named(gqa_info):
    second = gqa_info.with_name("gqa_objects_1.h5")
    second.write_bytes(second.read_bytes()[:500])
    with pytest.raises(UserError, match=r"gqa_objects_1\.h5 is damaged"):
        list(read_region_file(gqa_info))
    second.unlink()
    with pytest.raises(UserError, match=r"gqa_objects_1\.h5 is missing"):
        list(read_region_file(gqa_info))
    gqa_info.unlink()
    with pytest.raises(UserError, match="exactly one file like"):
        list(read_region_file(gqa_info.parent))
