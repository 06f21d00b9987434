"""A lecture hall in which everyone presses the same button, beside a lone visitor.

    python -m benchmarks.hall [--only ROW ...]

The visitors send a browser's requests, with the default two-by-two view, from the same cores as
the server. Any error ends the benchmark, and every result must equal a lone visitor's.
"""

import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from benchmarks.load import TEXT_PAIRS, WORDS, warm_up
from benchmarks.measuring import Table, make_passage, parser
from benchmarks.visitor import Server, Visitor, serving

HALL, PROBING, TRAINING = 120, 30, 35
PAIR, LONE = TEXT_PAIRS[0], "A lone visitor"


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def together(works: Sequence[Callable[[], Any]], within: float = 0) -> tuple[list, list[float]]:
    """Each one's result and seconds. They start evenly over `within` seconds."""

    def one(number: int) -> tuple[Any, float]:
        time.sleep(within * number / len(works))
        return timed(works[number])

    with ThreadPoolExecutor(len(works)) as pool:
        done = list(pool.map(one, range(len(works))))
    return [result for result, _ in done], [seconds for _, seconds in done]


def median(work: Callable[[int], Any], rounds: int = 5) -> float:
    return statistics.median(timed(partial(work, n))[1] for n in range(rounds))


def check_alike(results: Sequence[Any]) -> None:
    if any(one != results[0] for one in results):
        raise RuntimeError("Visitors who asked the same got different results.")


def opening(server: Server, table: Table) -> None:
    def arrive(_: int = 0) -> str:
        server.http.get("/").raise_for_status()
        return Visitor(server).arrive().drawn("text")

    lone = median(arrive)
    pages, waits = together([arrive] * HALL, 10)
    check_alike([arrive(), *pages])
    slow = statistics.quantiles(waits, n=20)[-1]
    table.within(f"{HALL} open the page in 10 s, 95th percentile", slow, LONE, lone, 10)


def probing(server: Server, table: Table) -> None:
    visitors = [Visitor(server) for _ in range(PROBING)]
    for probe in ("position", "words"):
        for visitor in visitors:
            visitor.ask(*make_passage(WORDS, 1), PAIR)
        lone = Visitor(server)
        passage, question = make_passage(WORDS, 1)
        lone.ask(*make_passage(WORDS, 2), PAIR)
        lone.probe(probe)  # it loads what the probe needs
        lone.probe(None)
        lone.ask(f"{passage} ", question, PAIR)  # the same work, under another key
        usual = timed(partial(lone.probe, probe))[1]
        pages, waits = together([partial(one.probe, probe) for one in visitors])
        check_alike(pages)
        table.within(f"{PROBING} press the probe `{probe}`, the last", max(waits), LONE, usual, 2)
        for visitor in visitors:
            visitor.probe(None)


def training(server: Server, table: Table) -> None:
    def scores(visitor: Visitor, seed: int) -> str:
        return re.findall(r'class="verdict".*?</p>', visitor.train(seed))[0]

    lone, visitors = Visitor(server), [Visitor(server) for _ in range(TRAINING)]
    scores(lone, 9)
    usual = timed(lambda: scores(lone, 8))[1]
    found, waits = together([partial(scores, one, 7) for one in visitors])
    check_alike([*found, scores(visitors[0], 7)])  # one who has seen a run trains it afresh
    table.within(f"{TRAINING} train with one preset, the last", max(waits), LONE, usual, 2)
    found, waits = together([partial(scores, one, 100 + n) for n, one in enumerate(visitors)])
    work = f"{TRAINING} train with other seeds, the last"
    table.faster(work, max(waits), f"{TRAINING} lone runs in a row", TRAINING * usual)


def behind(server: Server, table: Table) -> None:
    short, others = Visitor(server), [Visitor(server) for _ in range(2)]

    def ask(number: int) -> float:
        return short.ask(*make_passage(WORDS, 1000 + number), PAIR)[1]

    lone = statistics.median(map(ask, range(9)))
    saving = median(lambda _: short.download("JSON"), 9)
    with ThreadPoolExecutor(2) as pool:
        for number, one in enumerate(others):
            passage, question = make_passage(12_000, number)
            pool.submit(one.ask, passage[:60_000], question, PAIR)
        time.sleep(2)
        waited = statistics.median(map(ask, range(9, 18)))
    table.within("A question behind two of 60,000 characters", waited, LONE, lone, 5)
    with ThreadPoolExecutor(1) as pool:
        drawing = pool.submit(others[0].download, "PNG")
        time.sleep(0.1)
        waited = timed(lambda: short.download("JSON"))[1]
        drawing.result()
    table.within("A download behind a large PNG", waited, LONE, saving, 5)


def warming(table: Table, calls: int = 30, patience: float = 5) -> None:
    def call(server: Server) -> None:
        body = {"data": [*make_passage(WORDS, 0), PAIR]}
        server.http.post("/gradio_api/call/compare_text", json=body).raise_for_status()

    with serving() as server:
        waits = together([partial(call, server)] * calls, 10)[1]
    work = f"{calls} API calls during the warm-up, the slowest to be accepted"
    table.within(work, max(waits), "The client's patience", patience, 1)


def main() -> int:
    rows = {one.__name__: one for one in (opening, probing, behind, training)}
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=[*rows, "warming"])
    chosen, table = options.parse_args().only or [*rows, "warming"], Table()
    if "warming" in chosen:
        warming(table)
    with serving() as server:
        warm_up(server)
        for name in filter(rows.__contains__, chosen):
            server.wait_until_idle()
            rows[name](server, table)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
