"""The record of one optimiser step, and `steps.csv`."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alo.errors import UserError
from alo.storage import replacing


class StepRecord(NamedTuple):
    step: int  # from 1
    loss: float  # raw: the one that γ is made from
    gamma: float
    grad_norm: float  # before clipping
    clipped: bool
    branch_loss: float

    @classmethod
    def from_numbers(cls, numbers: Iterable[float]) -> "StepRecord":
        step, loss, gamma, grad_norm, clipped, branch_loss = numbers
        return cls(int(step), loss, gamma, grad_norm, bool(clipped), branch_loss)


def write_steps(path: Path, records: Iterable[StepRecord]) -> None:
    with replacing(path) as scratch, scratch.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(StepRecord._fields)
        for record in records:
            table.writerow(np.float32(v) if isinstance(v, float) else int(v) for v in record)


def read_steps(path: Path) -> list[StepRecord]:
    from alo.data.tables import read_table

    rows = read_table(path, StepRecord._fields).rows
    try:
        return [StepRecord.from_numbers(float(r[k]) for k in StepRecord._fields) for r in rows]
    except (KeyError, ValueError, OverflowError):
        raise UserError(f"{path.name} of {path.parent.name} is damaged. Copy it again.") from None
