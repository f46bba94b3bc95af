"""Refuse to work in a fork whose parent had used polars. Its threads are not forked, so a query would hang."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from pathe.errors import PatheError

_WORKER = re.compile(rb"polars-\d|async-executor|tokio-rt-worker")
"""The names of the threads that polars starts for its first query."""

_threads_at_fork = False
_threads_lost = False


def _before_fork() -> None:
    global _threads_at_fork
    if "polars" in sys.modules:
        for name in Path("/proc/self/task").glob("*/comm"):
            with suppress(OSError):  # a thread may end meanwhile
                _threads_at_fork |= bool(_WORKER.match(name.read_bytes()))


def _in_child() -> None:
    global _threads_lost
    _threads_lost = _threads_at_fork


def watch_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def refuse_lost_threads() -> None:
    if _threads_lost:
        raise PatheError(
            "this process was forked after its parent had used polars, which then hangs; "
            'start the workers with multiprocessing.get_context("spawn").Pool()'
        )
