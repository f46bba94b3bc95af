"""Run a compiled loop on as many threads as torch uses.

Kernels release the GIL and take their share of the work as an argument. So torch's thread count is the only one, and
no kernel needs numba's parallel backend, which is slow to compile and resets that count.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import torch

from pathe.kernels.cache import compiled

Result = TypeVar("Result")

kernel = compiled(nogil=True, error_model="numpy")

if hasattr(os, "register_at_fork"):  # torch's threads do not survive a fork, and it would wait for them for ever
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="pathe")


@contextmanager
def one_thread() -> Iterator[None]:
    """For a run of tiny torch operations, each of which takes less time than waking a second thread."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def in_lanes(work: Callable[[int, int], Result], items: int) -> list[Result]:
    """Call work(lane, lanes) for every lane at once, and return the results in lane order.

    There are never more lanes than items. A lane's share must follow from its number alone, so that no result depends
    on scheduling.
    """
    lanes = max(1, min(torch.get_num_threads(), items))
    others = [_pool(os.getpid()).submit(work, lane, lanes) for lane in range(1, lanes)]
    try:
        first = work(0, lanes)
    finally:
        wait(others)
    return [first, *(other.result() for other in others)]
