"""`alo probe`: experiments on one input, and the cost of moving the answer over a data file."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alo.checkpoints.catalog import read_manifest
from alo.cli.ask import MODEL_HELP
from alo.cli.files import figure_path, read_subject, save_figure
from alo.errors import UserError
from alo.probes import Progress
from alo.probes.catalog import PROBES
from alo.tasks import TASKS


def register(commands: Any) -> None:
    parser = commands.add_parser("probe", help="show why a model answers as it does")
    probes = parser.add_subparsers(title="probes", metavar="PROBE", required=True)
    for name, probe in PROBES.items():
        one = probes.add_parser(name, help=probe.label.lower(), description=probe.reading)
        one.add_argument("--model", required=True, help=MODEL_HELP)
        one.add_argument("--question", required=True)
        task = TASKS[probe.task]
        about = f"the {task.subject}'s file"
        one.add_argument(task.flag, dest="subject", type=Path, required=True, help=about)
        if name == "position":
            one.add_argument("--answer", default="", help="default: the model's top span")
        if name == "words":
            one.add_argument("--rank", type=int, choices=(1, 2, 3), default=1, help="which span")
        one.add_argument(
            "--figure", type=figure_path, metavar="FILE", help="save a .png, .svg or .pdf"
        )
        one.set_defaults(run=_probe, probe=name, show=str)

    cost = probes.add_parser("cost", help="F1 lost by moving the answer from first to last")
    cost.add_argument("--model", required=True, help=MODEL_HELP)
    cost.add_argument("--data", required=True, nargs="+", action="extend", metavar="FILE")
    cost.add_argument("--limit", type=int, default=200, metavar="N", help="questions to sample")
    cost.add_argument("--seed", type=int, default=0, help="of the sample")
    cost.set_defaults(run=_cost, show=_show_cost)


def _probe(args: argparse.Namespace) -> Any:
    task = PROBES[args.probe].task
    subject = read_subject(args, task)
    model = _load(args.model, task)

    from alo.probes.running import run_probe
    from alo.report.probes.panels import probe_text
    from alo.report.probes.slide import probe_figure

    options = {name: getattr(args, name) for name in ("answer", "rank") if name in args}
    with _progress_bar() as report:
        finding = run_probe(args.probe, [model], subject, args.question, (), report, **options)
    if args.figure:
        save_figure(probe_figure(finding), args.figure)
    return finding.comparison.columns[0].result if "json" in args else probe_text(finding)


def _cost(args: argparse.Namespace) -> dict[str, Any]:
    from alo.cli.progress import tell
    from alo.data.formats import read_dataset

    if args.limit < 1 or args.seed < 0:
        raise UserError("--limit must be at least 1, and --seed at least 0.")
    dataset = read_dataset(args.data)
    if dataset.task != "text":
        raise UserError(f"{dataset.name} holds questions about photos. Give it passages.")
    tell(*dataset.report.lines())
    model = _load(args.model, "text")

    from alo.probes.position import position_cost

    with _progress_bar() as report:
        return position_cost([model], dataset.examples, args.limit, args.seed, report)[0]


def _load(name: str, task: str) -> Any:
    if read_manifest(name)["task"] != task:
        subjects = TASKS[task].subjects
        raise UserError(f"This probe needs a model for {subjects}, and {name} is not one.")
    from alo.checkpoints.loading import load_model

    return load_model(name)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    from tqdm import tqdm

    with tqdm(desc="Probing", delay=2, leave=False) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report


def _show_cost(result: dict[str, Any]) -> str:
    return (
        "Over {count:,} questions, F1 is {first:.1f} with the answer's sentence first and "
        "{last:.1f} with it last: a cost of {cost:.1f} "
        "(95% interval {interval[0]:.1f} to {interval[1]:.1f})."
    ).format(**result)
