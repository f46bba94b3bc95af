"""The time and the peak memory of a call or a command, and tables of them. Memory is read from Linux's /proc."""

import ctypes
import gc
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Option

PATHE = sys.executable, "-m", "pathe"
CpuTime = Annotated[bool, Option("--cpu-time", help="Count CPU seconds, for a machine that is not idle.")]
Clock = Callable[[], float]

# A process inherits the peak memory of the one that starts it, so a bare interpreter stands between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def clock_of(cpu_time: bool) -> Clock:
    return time.process_time if cpu_time else time.perf_counter


def megabytes(field: str = "VmHWM") -> float:
    """This process's resident memory: at its peak, or now with "VmRSS"."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def timed(clock: Clock, call: Callable[[], Any]) -> tuple[Any, float]:
    start = clock()
    result = call()
    return result, clock() - start


def call_cost(clock: Clock, call: Callable[[], Any]) -> tuple[Any, Cost]:
    """The call's result, its time, and the most that it added to the process's memory."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse, unseen, what earlier ones freed
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts anew
    before = megabytes("VmRSS")
    result, seconds = timed(clock, call)
    return result, Cost(seconds, megabytes() - before)


def command_cost(clock: Clock, *arguments: object) -> Cost:
    """Of a whole `pathe` process."""
    words = [*PATHE, *map(str, arguments)]
    done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *words], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
    wall, cpu, peak = map(float, done.stdout.split())
    return Cost(cpu if clock is time.process_time else wall, peak / 1e6)


def machine(clock: Clock, threads: int) -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    seconds = "CPU seconds" if clock is time.process_time else "wall time"
    return f"{names[0]}; cores: {len(os.sched_getaffinity(0))}; threads: {threads}; {seconds}."


def figure(value: object) -> str:
    """A cell: a number to three digits, or in full from 100 up. None is a dash."""
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{float(f'{value:.3g}'):g}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> None:
    """Markdown, a row at a time as they come. The first `labels` columns are text."""

    def line(cells: Iterable[object]) -> None:
        print(f"| {' | '.join(map(figure, cells))} |", flush=True)

    print(f"\n### {title}\n")
    line(header)
    print("|" + "---|" * labels + "--:|" * (len(header) - labels))
    for row in rows:
        line(row)
