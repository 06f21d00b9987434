import json

import pytest

from alo.data.examples import Dataset, ImageExample
from alo.data.predictions import read_ids, read_predictions, write_predictions
from alo.errors import UserError

ANSWERS = {"7": "null", "007": ""}


def dataset(task, layout):
    return Dataset(task, layout, "", "", [ImageExample(id, "", "", ()) for id in [*ANSWERS, "8"]])


@pytest.mark.parametrize(
    ("task", "layout", "expected"),
    [
        ("text", "mrqa", ANSWERS),
        (
            "image",
            "vqa",
            [{"question_id": 7, "answer": "null"}, {"question_id": "007", "answer": ""}],
        ),
        ("image", "gqa", [{"questionId": id, "prediction": text} for id, text in ANSWERS.items()]),
    ],
)
def test_each_benchmarks_layout_is_written_and_read(tmp_path, task, layout, expected):
    path = tmp_path / "new/out.json"
    write_predictions(path, dataset(task, layout), ANSWERS)
    assert json.loads(path.read_text()) == expected
    assert read_predictions(path) == ANSWERS


def test_a_place_that_cannot_be_written(saved):
    with pytest.raises(UserError, match="cannot be written"):
        write_predictions(saved("file", "") / "out.json", dataset("text", "squad"), ANSWERS)


@pytest.mark.parametrize("content", ["id,answer\n1,a", {"data": []}, [{"id": 1}, {"id": 2}]])
def test_other_files_are_neither_predictions_nor_ids(saved, content):
    with pytest.raises(UserError, match="holds no predictions"):
        read_predictions(saved("given", content))
    with pytest.raises(UserError, match="no list of question ids"):
        read_ids(saved("given", content))


def test_a_question_may_be_answered_twice_only_alike(saved):
    first = {"question_id": 7, "answer": "yes"}
    assert read_predictions(saved("a.json", [first, first])) == {"7": "yes"}
    with pytest.raises(UserError, match="two answers to question 7"):
        read_predictions(saved("a.json", [first, first | {"answer": "no"}]))


def test_ids_may_be_text_or_numbers(saved):
    assert read_ids(saved("ids.json.gz", ["007", 7])) == {"007", "7"}
