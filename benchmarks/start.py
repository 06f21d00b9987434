"""From the command to a usable page, beside an empty Gradio app with torch and transformers.

    python -m benchmarks.start

The start is warm: the trunks are on disk, and each side has been started once before.
"""

import statistics
import sys
import time

from benchmarks.measuring import Table, parser
from benchmarks.visitor import Visitor, serving

EMPTY_APP = """
import sys, gradio, torch, transformers
with gradio.Blocks() as page:
    gradio.Markdown("Empty")
page.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]), quiet=True)
"""


def start_both() -> tuple[float, float, float]:
    """Seconds to our page, to our first comparison, and to the empty page."""
    start = time.perf_counter()
    with serving() as server:
        page = time.perf_counter() - start
        Visitor(server).arrive()
        answer = time.perf_counter() - start
    start = time.perf_counter()
    with serving(["-c", EMPTY_APP]):
        return page, answer, time.perf_counter() - start


def main() -> int:
    options = parser(__doc__)
    options.add_argument("--rounds", type=int, default=3)
    starts = [start_both() for _ in range(1 + options.parse_args().rounds)]
    page, answer, empty = map(statistics.median, zip(*starts[1:], strict=True))
    table = Table()
    table.within("Warm start, to the page", page, "An empty app", empty, 1.5)
    table.within("Warm start, to its first comparison", answer, "An empty app", empty, 1.5)
    return table.status


if __name__ == "__main__":
    sys.exit(main())
