"""Write answers as each benchmark's own scorer expects them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alo.data.examples import Dataset
from alo.data.files import write_text


def write_predictions(path: str | Path, dataset: Dataset, predictions: Mapping[str, str]) -> None:
    """`{id: text}` for passages; for photos `[{question_id, answer}]`, or GQA's own field names."""
    answers = {one.id: predictions[one.id] for one in dataset.examples if one.id in predictions}
    layout: Any = answers
    if dataset.layout == "gqa":
        layout = [{"questionId": id, "prediction": answer} for id, answer in answers.items()]
    elif dataset.task == "image":
        layout = [{"question_id": _vqa_id(id), "answer": answer} for id, answer in answers.items()]
    write_text(Path(path), json.dumps(layout) + "\n")


def _vqa_id(id: str) -> int | str:
    """VQA's ids are numbers. An id such as 007 is not one."""
    return int(id) if id.isdecimal() and len(id) < 19 and str(int(id)) == id else id
