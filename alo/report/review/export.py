"""A review as JSON, and its examples as CSV."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from alo.data.tables import spreadsheet_text
from alo.experiments.review.breakdowns import FEWEST_SUBJECTS, breakdowns, difference, overall
from alo.experiments.review.results import Review, Row
from alo.naming import METRICS
from alo.report.wording import signed
from alo.tasks import TASKS

FORMAT_VERSION = 1
_RECORDED = ("method", "backbone", "alo", "train_split")


def record(review: Review) -> dict[str, Any]:
    """Each `scores` follows the order of `models`. The difference is the second minus the first."""
    dataset, gap = review.data.dataset, difference(review)
    return {
        "format_version": FORMAT_VERSION,
        "task": review.task,
        "data": {"name": dataset.name, "hash": dataset.digest, "count": len(dataset.examples)},
        "models": [
            {"name": one.name} | {key: one.manifest.get(key) for key in _RECORDED}
            for one in review.models
        ],
        "count": len(review.rows),
        "scores": overall(review).scores,
        "difference": {"mean": gap.mean, "interval": gap.interval},
        "summary": verdict(review),
        "breakdowns": {key: list(map(asdict, parts)) for key, parts in breakdowns(review).items()},
        "filters": review.counts(),
    }


def examples_csv(review: Review, rows: Sequence[Row]) -> str:
    subject, groups = TASKS[review.task].subject, list(review.rows[0].groups)
    sides = [f"{side}_{key}" for side in ("left", "right") for key in ("model", "answer", "score")]
    columns = ["id", "question", "answer", *groups, "outcome", *sides, subject]

    def cells(row: Row) -> list[Any]:
        line = [row.example.id, row.example.question, row.expected]
        line += [*(row.groups[key] for key in groups), row.outcome]
        for side in (0, 1):
            line += [review.models[side].name, row.answers[side], round(row.scores[side], 2)]
        return [*line, row.subject]

    return spreadsheet_text(columns, map(cells, rows))


TITLES = {
    "sentence": "F1 by the sentence that holds the answer",
    "answer_type": "Accuracy by answer type",
    "rarity": "Accuracy on frequent (head) and rare (tail) answers",
    "question_type": "Accuracy by question type",
}


def verdict(review: Review) -> str:
    left, right = review.sides
    if all(row.scores[0] == row.scores[1] for row in review.rows):
        return f"{left} and {right} have the same score on every question."
    gap = difference(review)
    words = f"{right} minus {left}: {signed(gap.mean, 1)} {METRICS[review.task]}"
    if gap.interval is None:
        subjects = TASKS[review.task].subjects
        return f"{words}. An interval needs {FEWEST_SUBJECTS} {subjects} or more."
    low, high = (signed(end, 1) for end in gap.interval)
    meaning = (
        "That holds for these two runs; another training seed may reverse it."
        if gap.sign
        else "These questions cannot tell the two apart."
    )
    return f"{words} (95% interval {low} to {high}). {meaning}"
