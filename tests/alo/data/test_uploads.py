import gzip

import pytest

from alo.data.uploads import read_upload
from alo.errors import UserError
from tests.alo.data.support import photo_bytes, zip_bytes

PHOTO_TABLE = "photo,question,answer\ncat.png,Who?,cat\n"
TEXT_TABLE = "passage,question,answer\nThe cat sat.,Who?,cat\n"


@pytest.fixture
def upload(saved, tmp_path):
    def upload(files):
        paths = [saved(name, content) for name, content in files.items()]
        return read_upload(paths, tmp_path / "scratch", max_rows=3, max_bytes=5000)

    return upload


def test_passages_leave_nothing_on_disk(upload, tmp_path):
    dataset, folder = upload({"a.zip": zip_bytes({"own.csv": TEXT_TABLE, "README.txt": "Hello"})})
    assert (dataset.task, dataset.name, folder) == ("text", "own.csv", None)
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize("zipped", [False, True])
def test_photos_come_loose_or_zipped_and_bad_ones_are_reported(upload, zipped):
    table = PHOTO_TABLE + "dog.png,Who?,dog\nscan.jpg,Who?,man\n"
    files = {"own.csv": table, "cat.png": photo_bytes(), "scan.jpg": b"%PDF-1.4"}
    dataset, folder = upload({"all.zip": zip_bytes(files)} if zipped else files)
    assert [example.image_id for example in dataset.examples] == ["cat.png"]
    assert (folder / "cat.png").read_bytes() == photo_bytes()
    assert dataset.report.skipped == {
        "the photo is not in the upload": ["dog.png"],
        "the file is not a photo": ["scan.jpg"],
    }


def test_files_beside_an_upload_are_not_read(upload, saved):
    saved("cat.png", photo_bytes())
    saved("annotations.json", [{"question_id": 1, "image_id": 1, "answers": [{"answer": "a"}]}])
    with pytest.raises(UserError, match="not in the upload"):
        upload({"own.csv": PHOTO_TABLE})
    with pytest.raises(UserError, match="Give its annotations file"):
        upload({"questions.json": [{"question_id": 1, "image_id": 1, "question": "Who?"}]})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "Choose a file"),
        ({"cat.png": photo_bytes()}, "only photos"),
        ({"own.xlsx": b"PK"}, "is a spreadsheet"),
        ({"own.csv": TEXT_TABLE + "a,b,a\n" * 3}, "over 3 rows"),
        ({"own.csv": "a" * 5001}, "over 5,000 bytes"),
        ({"a.csv": "a" * 3000, "b.csv": "a" * 3000}, "over 5,000 bytes"),
        ({"a.zip": zip_bytes({"own.csv.gz": gzip.compress(bytes(10**6))})}, "over 5,000 bytes"),
        ({"a.zip": zip_bytes({"../own.csv": TEXT_TABLE})}, "leaves its folder"),
        ({"own.csv": TEXT_TABLE, "a.zip": zip_bytes({"own.csv": ""})}, "is taken"),
    ],
)
def test_a_refusal_leaves_no_file_and_shows_no_server_path(upload, tmp_path, files, message):
    with pytest.raises(UserError, match=message) as refusal:
        upload(files)
    assert str(tmp_path) not in str(refusal.value)
    assert not list(tmp_path.glob("scratch/*"))
