import errno
import stat
import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alo.data.archive import unpack
from alo.errors import UserError
from tests.alo.data.support import seeded, zip_bytes


@pytest.fixture
def refuses(saved, tmp_path):
    """Check the message, and that no file was left anywhere."""

    def refuses(content, message):
        archive = saved("given.zip", content)
        before = {path for path in tmp_path.rglob("*") if path.is_file()}
        with pytest.raises(UserError, match=message):
            unpack(archive, tmp_path / "deep/out", max_bytes=1000, max_files=3)
        assert {path for path in tmp_path.rglob("*") if path.is_file()} == before

    return refuses


def with_directory_field(content, offset, layout, value):
    """The zip with one field of its last directory entry changed."""
    changed = bytearray(content)
    struct.pack_into(layout, changed, content.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def test_files_come_out_without_the_clutter(saved, tmp_path):
    members = {"a/": "", "a/é.csv": "1", "b\\c.png": "2", "__MACOSX/a/._x": "", ".DS_Store": ""}
    files = unpack(saved("a.zip", zip_bytes(members)), tmp_path / "out", max_bytes=2, max_files=2)
    assert files == [tmp_path / "out/a/é.csv", tmp_path / "out/b/c.png"]
    assert [file.read_text() for file in files] == ["1", "2"]


@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "C:\\x", "{}/x"])
def test_paths_that_leave_the_folder(refuses, tmp_path, name):
    refuses(zip_bytes({"fine": "1", name.format(tmp_path): "2"}), "leaves its folder")


def test_a_huge_unpacked_size(refuses):
    refuses(zip_bytes({"zeros": bytes(5_000_000)}), "over 1,000 bytes")
    refuses(zip_bytes({"a": bytes(600), "b": bytes(600)}), "over 1,000 bytes")


def test_a_size_that_is_understated(refuses):
    content = zip_bytes({"fine": "1", "zeros": bytes(5_000_000)})
    refuses(with_directory_field(content, 24, "<I", 10), "damaged")


def test_too_many_files(refuses):
    refuses(zip_bytes(dict.fromkeys("abcd", "")), "over 3 files")


@pytest.mark.parametrize("depth", [33, 1500])
def test_folders_nested_too_deep(refuses, depth):
    refuses(zip_bytes({"a/" * depth + "own.csv": "1"}), "over 32 deep")


def test_a_link(refuses):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    refuses(zip_bytes({link: "../given.zip"}), "holds a link")


def test_zips_that_cannot_be_read_safely(refuses):
    content = zip_bytes({"a": "1"})
    refuses(content[:-30], "not a zip, or is damaged")
    refuses(with_directory_field(content, 8, "<H", 1), "password")
    refuses(zip_bytes({"a": "1"}, zipfile.ZIP_BZIP2), "compression")
    refuses(zip_bytes({"a": "1", "./a": "2"}), "twice")
    refuses(zip_bytes({"a": "1", "a/b": "2"}), "file names")


@pytest.mark.parametrize("name", ["mine", "mine/inner"])
def test_an_existing_file_is_never_replaced(refuses, saved, name):
    mine = saved("deep/out/mine", "kept")
    refuses(zip_bytes({"fine": "1", name: "2"}), "is taken")
    assert mine.read_text() == "kept"


@seeded
@given(
    st.lists(st.sampled_from(["a", "é", ".", "..", "/", "\\", " ", "C:"]), min_size=1).map("".join)
)
def test_any_name_lands_inside_the_folder_or_is_refused(tmp_path_factory, name):
    root = tmp_path_factory.mktemp("zip")
    (archive := root / "a.zip").write_bytes(zip_bytes({name: "1"}))
    try:
        files = unpack(archive, root / "deep/out", max_bytes=10, max_files=1)
    except UserError:
        files = []
    assert {path for path in root.rglob("*") if path.is_file()} == {archive, *files}
    assert all(file.resolve().is_relative_to(root / "deep/out") for file in files)


def test_a_full_disk(refuses, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    content = zip_bytes({"a": "1"})
    monkeypatch.setattr("shutil.copyfileobj", fill)
    refuses(content, "Free some space")
