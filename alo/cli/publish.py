"""`alo publish`: put the app on a Hugging Face Space."""

import argparse
from typing import Any


def register(commands: Any) -> None:
    parser = commands.add_parser("publish", help="put the app on a Hugging Face Space")
    parser.add_argument("space", metavar="OWNER/NAME", help="created if it does not exist")
    parser.add_argument(
        "--hardware",
        choices=("cpu", "zerogpu"),
        help="default: cpu for a new Space, and no change for an old one",
    )
    parser.add_argument("--private", action="store_true", help="hide it from all but its owner")
    parser.add_argument("--dry-run", action="store_true", help="check and list, but send nothing")
    parser.set_defaults(run=run, show=show)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from alo.hosting.files import project_root
    from alo.hosting.space import publish

    return publish(project_root(), args.space, args.hardware, args.private, args.dry_run)


def show(result: dict[str, Any]) -> str:
    files = result["files"]
    amount = f"{len(files)} files ({sum(files.values()) / 1e6:.1f} MB)"
    if result["dry_run"]:
        return "\n".join([*files, f"Would publish {amount} to {result['url']}. Nothing was sent."])
    return f"Published {amount}. Once it is built, the app is at {result['url']}"
