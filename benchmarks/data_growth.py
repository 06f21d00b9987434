"""How the readers' time and memory grow with ten times the file.

python benchmarks/data_growth.py [--rows N] [--only NAME ...]
"""

import argparse
import base64
import gc
import io
import json
import math
import shutil
import sys
import tempfile
import time
import tracemalloc
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from alo.data.formats import read_dataset
from alo.data.region_files import read_region_file
from alo.data.sentences import sentence_spans
from alo.data.splits import changed_prior_split, hold_out, text_split
from alo.data.tables import csv_text
from alo.data.uploads import read_upload
from alo.metrics.audit import audit

MOST_GROWTH = 15  # 10 is linear, and 100 is quadratic
REPEATS = 2
OPENINGS = ("What is", "How many", "Is the", "Which")

Files = dict[str, Any]  # name -> bytes, text or a JSON value; the first is the one read


def passage(n: int) -> str:
    return f"The café opened early. “Crate{n} is here,” said Dr. Lee. "


def photo_record(n: int) -> dict[str, Any]:
    return {"question": f"{OPENINGS[n % 4]} thing {n}?", "answer": f"thing {n % 97}"}


def table(rows: int) -> Files:
    cells = ((passage(n), "What is here?", f"Crate{n}") for n in range(rows))
    return {"own.csv": csv_text(("passage", "question", "answer"), cells)}


def json_lines(rows: int) -> Files:
    return {"own.jsonl": _lines({"photo": n // 3} | photo_record(n) for n in range(rows))}


def squad(rows: int) -> Files:
    return _squad([(passage(n), [_qa(n, f"Crate{n}", 24)]) for n in range(rows)])


def long_passage(rows: int) -> Files:
    """One passage grows, under 50 questions. Every answer's offset and case are wrong."""
    asked = [_qa(n, f"crate{n}", 0) for n in range(0, rows, max(rows // 50, 1))]
    return _squad([("".join(map(passage, range(rows))), asked)])


def mrqa(rows: int) -> Files:
    def qa(n: int) -> dict[str, Any]:
        found = {"text": "café", "char_spans": [[4, 7]]}
        return {"qid": n, "question": "What opened?", "detected_answers": [found]}

    return {"mrqa.jsonl": _lines({"context": passage(n), "qas": [qa(n)]} for n in range(rows))}


def vqa(rows: int) -> Files:
    records = [({"question_id": n, "image_id": n // 3}, photo_record(n)) for n in range(rows)]
    return {
        "questions.json": [key | {"question": one["question"]} for key, one in records],
        "annotations.json": [key | {"answers": [one] * 10} for key, one in records],
    }


def gqa(rows: int) -> Files:
    return {"gqa.json": {n: {"imageId": n // 3} | photo_record(n) for n in range(rows)}}


def regions(rows: int) -> Files:
    boxes, features = (base64.b64encode(bytes(4 * count)).decode() for count in (4, 2048))
    return {"regions.tsv": "".join(f"{n}\t9\t9\t1\t{boxes}\t{features}\n" for n in range(rows))}


def photo_zip(rows: int) -> Files:
    photo, packed = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (8, 8)).save(photo, "JPEG")
    with zipfile.ZipFile(packed, "w") as zipped:
        zipped.writestr("own.jsonl", json_lines(rows // 5)["own.jsonl"])
        for n in range(rows // 15 + 1):
            zipped.writestr(f"photos/{n}.jpg", photo.getvalue())
    return {"upload.zip": packed.getvalue()}


CASES = (table, json_lines, squad, long_passage, mrqa, vqa, gqa, regions, photo_zip)


def _lines(records: Any) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def _qa(n: int, text: str, start: int) -> dict[str, Any]:
    return {"id": n, "question": "What?", "answers": [{"text": text, "answer_start": start}]}


def _squad(asked: list[tuple[str, Any]]) -> Files:
    paragraphs = [{"context": context, "qas": qas} for context, qas in asked]
    return {"squad.json": {"data": [{"paragraphs": paragraphs}]}}


def work(path: Path) -> None:
    """Read the file. Questions are also audited, which scores them, and split both ways."""
    sentence_spans.cache_clear()
    if path.suffix == ".tsv":
        sum(1 for _ in read_region_file(path))
    elif path.suffix == ".zip":
        shutil.rmtree(str(read_upload(path, path.parent, 10**6, 10**9)[1]))
    else:
        dataset = read_dataset(path)
        audit(dataset)
        hold_out(dataset.examples, 0.1, 0)
        if dataset.task == "text":
            text_split(dataset.examples, "k2")
        else:
            changed_prior_split(dataset.examples)


def measure(case: Callable[[int], Files], rows: int) -> tuple[float, int]:
    """The least CPU seconds of several runs, and the peak of Python's memory in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        files = case(rows)
        for name, content in files.items():
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            Path(folder, name).write_bytes(text.encode() if isinstance(text, str) else text)
        path = Path(folder, next(iter(files)))
        seconds = math.inf
        for _ in range(REPEATS):
            gc.collect()
            start = time.process_time()
            work(path)
            seconds = min(seconds, time.process_time() - start)
        tracemalloc.start()
        work(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return seconds, peak


def main() -> int:
    cases = {case.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    # Up to 512 passages are split into sentences only once, which would pass for steeper growth.
    parser.add_argument("--rows", type=int, default=600, help="in the smaller file")
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    args = parser.parse_args()
    print(f"| file | CPU time for {10 * args.rows:,} rows | time grows | memory grows |")
    print("|---|---|---|---|")
    worst = 0.0
    for name in args.only:
        small, large = (measure(cases[name], rows) for rows in (args.rows, 10 * args.rows))
        growth = large[0] / small[0], large[1] / small[1]
        print(f"| `{name}` | {large[0]:.2f} s | {growth[0]:.1f}× | {growth[1]:.1f}× |", flush=True)
        worst = max(worst, *growth)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
