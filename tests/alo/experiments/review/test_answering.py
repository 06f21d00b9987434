"""From files to rows, with shipped models, and `alo review`."""

import gc
import json
import tempfile
from dataclasses import replace

import pytest
from PIL import Image

from alo.checkpoints.loading import load_model
from alo.cli import main
from alo.data.tables import read_table
from alo.errors import UserError
from alo.experiments.review.answering import answer_in_steps
from alo.experiments.review.data import from_upload, sample
from alo.inference.image import ask_image
from alo.inference.text import ask_text
from tests.spreadsheets import write_csv

READERS = ["text-plain-k1", "text-plain-k1-alo"]
LOOKERS = ["image-butd-plain-shifted", "image-butd-plain-shifted-alo"]


def rows_of(models, data, limit=0):
    return [row for step in answer_in_steps(models, data, limit) for row in step]


@pytest.fixture
def photo_files(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    Image.radial_gradient("L").save(tmp_path / "a.png")
    asked = [("a.png", "Is it round?", "yes"), ("A", "What color is it?", "grey")]
    write_csv(tmp_path / "q.csv", ["photo", "question", "answer"], asked)
    return [tmp_path / "q.csv", tmp_path / "a.png"]


def test_rows_hold_the_answers_of_the_comparison_view_for_a_repeatable_random_sample():
    models, data = [load_model(name) for name in READERS], sample("text")

    rows = rows_of(models, data, 4)

    assert rows[:2] == rows_of(models, data, 2)
    assert [row.number for row in rows] != [0, 1, 2, 3]
    for row in rows:
        asked = ask_text(models, row.example.passage, row.example.question)
        assert row.answers == tuple(one["answers"][0]["text"] for one in asked)


def test_uploaded_photos_get_the_answers_of_the_comparison_view(photo_files):
    models, data = [load_model(name) for name in LOOKERS], from_upload(photo_files, 9, 10**6)

    rows = rows_of(models, data)

    assert [row.subject for row in rows] == ["a.png", "a.png"]
    for row in rows:
        asked = ask_image(models, data.picture("a.png"), row.example.question)
        assert row.answers == tuple(one["answers"][0]["text"] for one in asked)


def test_uploaded_photos_go_when_nothing_holds_them(photo_files, tmp_path):
    data = replace(from_upload(photo_files, 9, 10**6), about="a copy")
    gc.collect()
    assert data.picture("a.png").size == (256, 256)
    assert data.size > photo_files[1].stat().st_size

    del data
    with pytest.raises(UserError, match="rows"):
        from_upload(photo_files, 1, 10**6)

    assert not list((tmp_path / "scratch").glob("alo-*"))


@pytest.mark.parametrize(
    ("question", "cause"), [("Who?", "passage .* 9 char.* is 8"), ("x" * 501, "question .* 501")]
)
def test_a_row_too_long_to_open_is_refused(tmp_path, question, cause):
    rows = [("Ana came.", question, "Ana")]
    write_csv(tmp_path / "q.csv", ["passage", "question", "answer"], rows)

    with pytest.raises(UserError, match=cause):
        from_upload([tmp_path / "q.csv"], 9, 10**6, max_passage=8)


def test_a_model_of_the_other_task_is_refused():
    with pytest.raises(UserError, match="does not answer questions about photos"):
        answer_in_steps([load_model(READERS[0])], sample("image"))


def test_the_command_agrees_with_evaluate(tmp_path, capsys):
    data, out = str(tmp_path / "q.csv"), tmp_path / "out.csv"
    asked = [("Ana came. Ben left.", *one) for one in (("Who came?", "Ana"), ("Who left?", "Ben"))]
    write_csv(data, ["passage", "question", "answer"], asked)

    def run(*arguments):
        assert main([*arguments, "--model", READERS[0], "--data", data, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    found = run("review", "--csv", str(out), "--only", "neither")

    assert [one["name"] for one in found["models"]] == READERS
    assert found["scores"][0] == pytest.approx(run("evaluate")["score"])
    assert len(read_table(out, ["outcome"]).rows) == found["filters"]["neither"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--limit", "0"], "at least 1"),
        (["--only", "both"], "Add --csv"),
        (["--figure", "map.gif"], "png"),
        (["--data", "q.csv", "--csv", "./q.csv"], "would overwrite"),
        (["--against", "nothing"], "no model or run folder"),
    ],
)
def test_a_mistake_is_one_line(arguments, cause, capsys):
    assert main(["review", "--model", READERS[0], *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
