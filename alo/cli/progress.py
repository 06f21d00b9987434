"""Messages and Ctrl-C for commands that take long."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


@contextmanager
def interruption() -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event, so that the step in hand can end. A second stops."""
    asked = threading.Event()

    def note(_signal: int, _frame: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    if threading.current_thread() is not threading.main_thread():
        yield asked
        return
    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
