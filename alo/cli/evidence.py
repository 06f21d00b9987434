"""`alo results`: what a sweep found."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alo.errors import UserError

if TYPE_CHECKING:
    from alo.experiments.evidence.results import Results


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "results",
        help="read a sweep's results",
        description="List scores by seed, and each arm's mean paired difference from its baseline.",
    )
    parser.add_argument(
        "--table", type=Path, help="your own sweep's CSV (default: the shipped one)"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--study",
        choices=("main", "lag", "clipping", "all"),
        default="main",
        help="which runs to list; main has the controls and references too (default: main)",
    )
    instead.add_argument("--verdict", action="store_true", help="say what the table shows")
    instead.add_argument(
        "--export", type=Path, metavar="DIR", help="save every figure and table in this folder"
    )
    instead.add_argument(
        "--coverage",
        type=int,
        nargs="?",
        const=2000,
        metavar="SWEEPS",
        help="check the intervals on simulated sweeps with no effect (default: 2000)",
    )
    parser.set_defaults(run=run, show=show)


def run(args: argparse.Namespace) -> Any:
    if args.coverage is not None:
        from alo.experiments.evidence.coverage import NOISES, simulate

        if not 1 <= args.coverage <= 100_000:
            raise UserError(f"--coverage must be from 1 to 100,000, not {args.coverage}.")
        return {"coverage": [simulate(noise, args.coverage) for noise in NOISES]}
    results = _read(args.table)
    if args.verdict:
        from alo.report.evidence.verdict import verdict

        return asdict(verdict(results))
    if args.export:
        from alo.report.evidence.views import export_all

        return {"files": [str(path) for path in export_all(results, args.export)]}

    from alo.experiments.evidence.effects import records
    from alo.experiments.evidence.results import MAIN, REFERENCE

    if args.study == "all":
        return records(results, results.series)
    studies = [MAIN, REFERENCE] if args.study == MAIN else [args.study]
    return records(results, [one for study in studies for one in results.study(study)])


def show(value: Any) -> str:
    if isinstance(value, list):
        return _show_records(value) if value else "The table has no runs in that study."
    if "files" in value:
        return "\n".join(value["files"])
    if "coverage" in value:
        return "\n".join(
            f"{one['noise']} noise: {one['row_coverage']:.1%} of rows and "
            f"{one['mean_coverage']:.1%} of means cover zero; "
            f"{one['false_verdicts']:.1%} of verdicts claim an effect"
            for one in value["coverage"]
        )
    findings = (f"{one['question']}\n{one['sentence']}" for one in value["findings"])
    return "\n\n".join([value["headline"], *findings])


def _read(table: Path | None) -> "Results":
    from alo.experiments.evidence.reading import read_results, shipped_results

    results = read_results(table) if table else shipped_results()
    if results is None:
        raise UserError("This copy has no assets/results.csv. Name a sweep's table with --table.")
    return results


def _show_records(records: list[dict[str, Any]]) -> str:
    from statistics import fmean

    from alo.report.sheets import Column, Sheet

    names = ["task", "backbone", "method", "train_split", "test_split", "arm"]
    if any(one["study"] == "clipping" for one in records):
        names += ["optimiser", "clip"]
    if len({one["lag"] for one in records} - {None}) > 1 or records[0]["study"] == "lag":
        names += ["lag"]
    rows = []
    for one in records:
        change = [one["delta"], *(one["interval"] or [None, None])]
        scored = [len(one["scores"]), fmean(one["scores"])]
        shown = [None] * 3 if one["arm"] == "baseline" else change
        rows.append([*(one[name] for name in names), *scored, *shown])
    columns = [
        *map(Column, names),
        Column("seeds", 0),
        Column("mean", 2),
        *(Column(name, 2, is_signed=True) for name in ("delta", "95% from", "95% to")),
    ]
    return Sheet("Results", columns, rows).text()
