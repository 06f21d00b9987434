"""What the benchmarks share: timing in turns, their inputs, and the table that they print."""

import argparse
import io
import random
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from alo.data.example_inputs import example_passages, example_photos
from alo.data.photos import open_photo

Work = Callable[[int], object]  # is told the round, so that each round can have its own input


def parser(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def add_squad(options: argparse.ArgumentParser) -> None:
    options.add_argument(
        "--data", type=Path, default="data/squad/dev-v1.1.json", help="from `alo download squad`"
    )


def in_turns(
    works: Mapping[str, Work], rounds: int, clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    """Median seconds. Taking turns spreads a busy moment over all; round 0 only warms up."""
    seconds: dict[str, list[float]] = {name: [] for name in works}
    for number in range(rounds + 1):
        for name, work in works.items():
            start = clock()
            work(number)
            seconds[name].append(clock() - start)
    return {name: statistics.median(own[1:]) for name, own in seconds.items()}


def make_passage(words: int, seed: int) -> tuple[str, str]:
    """The example passages, shuffled and cut to length, and a question about the first."""
    draw, examples = random.Random(seed), list(example_passages().values())
    chosen = [draw.choice(examples) for _ in range(words // 10 + 1)]
    text = " ".join(one.passage for one in chosen)
    return " ".join(text.split()[:words]), chosen[0].question


def make_photo(seed: int) -> bytes:
    """An example photo as a JPEG of about 640 × 480, whose pixels no other seed gives."""
    examples = list(example_photos().values())
    turn, which = divmod(seed, len(examples))
    file = io.BytesIO()
    open_photo(examples[which].path).resize((640, 480 + turn)).save(file, "JPEG", quality=90)
    return file.getvalue()


class Table:
    """Markdown rows, printed as they come. `status` is 1 once a target has been missed."""

    def __init__(self) -> None:
        self.status = 0
        print("| Work | Ours | Peer | Peer's | Ratio | Target |\n|---|---|---|---|---|---|")

    def faster(self, work: str, ours: float, peer: str, theirs: float, least: float = 0) -> None:
        verdict = self._verdict(f"≥ {least:g}×", theirs / ours >= least) if least else "none"
        _row(work, duration(ours), peer, duration(theirs), f"{theirs / ours:.1f}× faster", verdict)

    def within(self, work: str, ours: float, peer: str, theirs: float, most: float = 0) -> None:
        verdict = self._verdict(f"≤ {most:g}×", ours / theirs <= most) if most else "none"
        _row(work, duration(ours), peer, duration(theirs), f"{ours / theirs:.2f}×", verdict)

    def _verdict(self, target: str, met: bool) -> str:
        self.status |= not met
        return f"{target}, {'met' if met else '**missed**'}"


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
