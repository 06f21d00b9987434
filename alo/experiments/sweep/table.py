"""A sweep's tidy table: one row for each run and test set."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from alo.data.tables import column_name, read_table
from alo.errors import UserError
from alo.experiments.evidence.reading import FORMAT_VERSION
from alo.experiments.evidence.results import BLIND, CLIPPING
from alo.experiments.sweep.grid import Cell
from alo.presets import PATCH_PRESET, train_command, with_its_preset
from alo.storage import replacing
from alo.training.manifest import backbone_name

_MEASURED = ("mean_gamma", "clipped_share", "grad_norm")
COLUMNS = (
    *("format_version", "study", "task", "backbone", "method", "train_split", "arm", "lag"),
    *("optimiser", "clip", "seed", "test_split", "count", "score", *_MEASURED),
    *("steps", "device", "run", "command"),
)


def table_rows(cell: Cell, manifest: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A rule's manifest has only `metrics` and `command`."""
    settings = cell.settings
    common = {
        "format_version": FORMAT_VERSION,
        "study": cell.study,
        "backbone": backbone_name(settings),
        "method": cell.rule or (BLIND if settings.blind else settings.method),
        "run": manifest.get("name"),
    }
    named = ("task", "train_split", "arm", "lag", "optimiser", "clip", "seed")
    common |= {name: getattr(settings, name) for name in named}
    common |= {name: round(manifest[name], 4) for name in _MEASURED if name in manifest}
    common |= {name: manifest.get(name) for name in ("steps", "device", "command")}
    for split, test in _test_splits(cell, manifest["metrics"]).items():
        yield common | {
            "test_split": split,
            "count": test["count"],
            "score": f"{test['score']:.4f}",
        }


def write_table(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def rows_by_cell(path: Path, cells: Sequence[Cell]) -> dict[Cell, list[dict[str, Any]]]:
    """The rows that an earlier sweep of these cells wrote. Any other row is refused."""
    if not path.exists():
        return {}
    table = read_table(path, COLUMNS)
    if other := set(table.columns) - set(COLUMNS):
        raise UserError(f"{path.name} has a column that a sweep would not keep: {min(other)}.")
    by_recipe = {
        _identity(cell.study, cell.rule or "", train_command(cell.settings, "runs")): cell
        for cell in cells
    }
    found = defaultdict(list)
    for row in table.rows:
        rule = "" if row["run"].strip() else row["method"]
        if (cell := by_recipe.get(_identity(row["study"], rule, row["command"]))) is None:
            raise UserError(
                f"{path.name}, line {row.line}: the grid has no run with this study and command. "
                "Remove that run's rows, or name another table."
                + f" It used the preset that is now {PATCH_PRESET}."
                * (with_its_preset(row["command"]) != row["command"])
            )
        found[cell].append(row.cells)
    return found


def _identity(study: str, rule: str, command: str) -> tuple[str, str]:
    """What tells cells apart, whichever folder a run was saved in."""
    recipe = column_name(rule) or with_its_preset(command).strip().rpartition(" --out ")[0]
    return " ".join(study.lower().split()), recipe


def _test_splits(cell: Cell, metrics: dict[str, Any]) -> dict[str, Any]:
    if not cell.settings.data or cell.study == CLIPPING:
        return {role: metrics[role] for role in ("id", "ood") if role in metrics}

    def slices(role: str, prefix: str, *names: str) -> dict[str, Any]:
        own = metrics.get(role, {}).get("slices", {})
        return {prefix + name: own[name] for name in names if name in own}

    splits: dict[str, Any] = {}
    if cell.settings.task == "text":
        splits = {"all": metrics.get("all")} | slices(
            "all", "", "first_sentence", "later_sentences"
        )
        splits["ood"] = metrics.get("ood") if cell.settings.test_ood else None
    else:
        for role in ("id", "ood"):
            splits[f"test_{role}"] = metrics.get(role)
            splits |= slices(role, f"test_{role}:", "yes/no", "number", "other")
    splits |= slices("transfer", "gqa_", "head", "tail") or {"transfer": metrics.get("transfer")}
    return {name: test for name, test in splits.items() if test}
