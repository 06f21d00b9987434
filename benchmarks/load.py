"""A hall of 120, each comparing every 30 seconds while another trains, beside a lone visitor.

    python -m benchmarks.load [--rounds N]

Two in three ask about 150-word passages, each time a new one. The others upload a photo of their
own and go on asking about it. A fresh server then gets the same requests one at a time, and every
drawn comparison must be the same to the character.
"""

import random
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, takewhile

from alo.data.example_inputs import example_photos
from benchmarks.measuring import Table, make_passage, make_photo, parser
from benchmarks.visitor import Server, Visitor, serving

VISITORS, PAUSE_SECONDS, WORDS = 120, 30, 150
TEXT_PAIRS = ("text-plain-k1", "text-learned-mixin-k1")
PHOTO_PAIR = "image-butd-plain-shifted"

Request = tuple[str | bytes | None, str, str]  # the arguments of `Visitor.ask`
Reply = tuple[str, float]


def requests_of(visitor: int, rounds: int) -> list[Request]:
    if visitor % 3 < 2:
        pair = TEXT_PAIRS[visitor % 3]
        return [(*make_passage(WORDS, visitor * rounds + n), pair) for n in range(rounds)]
    questions = [one for photo in example_photos().values() for one in photo.questions]
    asked = random.Random(visitor).choices(questions, k=rounds)
    return [(None if n else make_photo(visitor), one, PHOTO_PAIR) for n, one in enumerate(asked)]


def warm_up(server: Server) -> None:
    """As the teacher would, before the class: each model is used once."""
    teacher = Visitor(server)
    for number in range(VISITORS, VISITORS + 3):
        teacher.ask(*requests_of(number, 1)[0])


def as_a_class(server: Server, scripts: list[list[Request]]) -> list[Reply]:
    """Any error ends the benchmark."""
    visitors, ended = [Visitor(server).arrive() for _ in scripts], threading.Event()

    def train() -> None:
        trainer = Visitor(server)
        for seed in takewhile(lambda _: not ended.is_set(), count()):
            trainer.train(seed)

    def attend(number: int) -> list[Reply]:
        draw, replies = random.Random(number), []
        for place, request in enumerate(scripts[number]):
            due = start + PAUSE_SECONDS * (place + draw.random())
            time.sleep(max(0, due - time.monotonic()))
            replies.append(visitors[number].ask(*request))
        return replies

    with ThreadPoolExecutor(1 + len(scripts)) as pool:
        training = pool.submit(train)
        start = time.monotonic() + 5  # the run is under way by then
        try:
            replies = [reply for own in pool.map(attend, range(len(scripts))) for reply in own]
        finally:
            ended.set()
        training.result()
    return replies


def alone(server: Server, scripts: list[list[Request]]) -> list[Reply]:
    visitor = Visitor(server).arrive()
    return [visitor.ask(*request) for script in scripts for request in script]


def main() -> int:
    options = parser(__doc__)
    options.add_argument("--rounds", type=int, default=2)
    args = options.parse_args()
    scripts = [requests_of(number, args.rounds) for number in range(VISITORS)]
    with serving() as server:
        warm_up(server)
        crowded = as_a_class(server, scripts)
    with serving() as server:
        warm_up(server)
        lone = alone(server, scripts)
    waits = [seconds for _, seconds in crowded]
    usual = statistics.median(seconds for _, seconds in lone)
    table, who = Table(), f"{VISITORS} visitors"
    table.within(f"{who}, median", statistics.median(waits), "A lone visitor's median", usual)
    slow = statistics.quantiles(waits, n=20)[-1]
    table.within(f"{who}, 95th percentile", slow, "A lone visitor's median", usual, 5)
    same = sum(one[0] == other[0] for one, other in zip(crowded, lone, strict=True))
    print(f"\nNo errors. {same} of {len(lone)} comparisons equal the lone visitor's.")
    return table.status or int(same < len(lone))


if __name__ == "__main__":
    sys.exit(main())
