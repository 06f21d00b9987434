"""A live run keeps to one core: it is repeatable so, and leaves room for other visitors."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

_THREAD_COUNT = threading.Lock()


def use_one_core() -> None:
    """In this thread alone: torch also makes the last count set the default of new threads."""
    import torch

    with _THREAD_COUNT, ThreadPoolExecutor(1) as other:
        usual = torch.get_num_threads()
        torch.set_num_threads(1)
        other.submit(torch.set_num_threads, usual).result()


def give_way() -> None:
    """For good, this thread gets what CPU comparisons leave. Only Linux ranks threads."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + 10)
