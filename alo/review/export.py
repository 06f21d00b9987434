"""A review as JSON, and its examples as CSV."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from alo.data.tables import spreadsheet_text
from alo.review.breakdowns import breakdowns, difference, overall, verdict
from alo.review.results import Review, Row

FORMAT_VERSION = 1
_RECORDED = ("method", "backbone", "alo", "train_split")


def record(review: Review) -> dict[str, Any]:
    """Each `scores` follows the order of `models`. The difference is the second minus the first."""
    dataset, gap = review.material.dataset, difference(review)
    return {
        "format_version": FORMAT_VERSION,
        "task": review.task,
        "data": {"name": dataset.name, "hash": dataset.digest, "count": len(dataset.examples)},
        "models": [
            {"name": one.name} | {key: one.manifest.get(key) for key in _RECORDED}
            for one in review.entrants
        ],
        "count": len(review.rows),
        "scores": overall(review).scores,
        "difference": {"mean": gap.mean, "interval": gap.interval},
        "summary": verdict(review),
        "breakdowns": {key: list(map(asdict, parts)) for key, parts in breakdowns(review).items()},
        "filters": review.counts(),
    }


def examples_csv(review: Review, rows: Sequence[Row]) -> str:
    if review.task == "text":
        subject, groups = "passage", ["sentence"]
    else:
        subject, groups = "photo", ["question_type", "answer_type", "rarity"]
    sides = [f"{side}_{key}" for side in ("left", "right") for key in ("model", "answer", "score")]
    columns = ["id", "question", "answer", *groups, "outcome", *sides, subject]

    def cells(row: Row) -> list[Any]:
        line = [row.example.id, row.example.question, row.expected]
        line += [*(row.groups[key] for key in groups), row.outcome]
        for side in (0, 1):
            line += [review.entrants[side].name, row.answers[side], round(row.scores[side], 2)]
        return [*line, row.subject]

    return spreadsheet_text(columns, map(cells, rows))
