"""How far the three hot kernels are from this machine's limits, on one thread.

A kernel is timed where it runs, in ranking and in training, with the work that its formula needs counted from its
arguments. An operation is one add, multiply, maximum or fused multiply-add of one float32. A row is a vector read from,
or added to, a table at an index that the data gives. The limits are those of bare loops, compiled in the same way:
arithmetic that stays in registers, and sums of rows at random places in a table as large as the kernel's.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest.mock import patch

import numba
import numpy as np
import torch

from pathe.graph.dataset import Dataset
from pathe.kernels.bridge import hops
from pathe.kernels.pathe import attention, pairs
from pathe.kernels.threads import one_thread
from pathe.kernels.vectors import item, load, rows, store, where_positive, zero
from timing.measuring import Clock, print_table, timed
from timing.steps import run_steps

_REPEATS = 7


@numba.njit
def _multiply_add(line: Any, count: int) -> None:
    sums, factor = load(line, 0), item(line, 0, 0)
    for _ in range(count):
        sums = sums * factor + factor
    store(line, 0, sums)


@numba.njit
def _add_maximum_multiply_add(line: Any, count: int) -> None:
    sums, factor = load(line, 0), item(line, 0, 0)
    for _ in range(count // 3):
        hidden = sums + factor
        sums = where_positive(hidden, hidden) * factor + factor
    store(line, 0, sums)


@numba.njit
def _sum_rows(table: Any, places: np.ndarray, out: Any) -> None:
    even = odd = zero(table)
    for i in range(0, len(places), 2):
        even += load(table, places[i])
        odd += load(table, places[i + 1])
    store(out, 0, even + odd)


def _best(clock: Clock, call: Callable[[], None]) -> float:
    return min(timed(clock, call)[1] for _ in range(_REPEATS))


def arithmetic_limit(clock: Clock, loop: Callable[[Any, int], None]) -> float:
    """Operations a second, at the width that best fills the processor's registers."""
    count = 3 << 20
    return max(w * count / _best(clock, partial(loop, rows(torch.full([w], 0.5)), count)) for w in (64, 96, 256))


def memory_limit(clock: Clock, count: int, width: int) -> float:
    """Rows a second from a table of [count, width]."""
    table, out = rows(torch.ones(count, width)), rows(torch.empty(width))
    places = np.random.default_rng(0).integers(count, size=1 << 20, dtype=np.uint32)
    return len(places) / _best(clock, partial(_sum_rows, table, places, out))


@dataclass
class Work:
    operations: int
    rows: int = 0
    table: tuple[int, int] = 0, 0
    """The shape of the table that the rows are in."""


def _width(array: np.ndarray) -> int:
    return array.itemsize // 4


def _pair_scores(*arguments: Any) -> Work:
    """An add, a maximum and a multiply-add for each query, candidate and channel. Its tile stays in cache."""
    _, _, queries, *_, out = arguments
    return Work(3 * out.size * _width(queries))


def _attention(*arguments: Any) -> Work:
    """For each token an add, and two multiply-adds a head, in every channel. Exponentials are not counted."""
    *_, tokens, _, weights, _, table, _, _ = arguments
    return Work(len(tokens) * _width(table) * (1 + 2 * len(weights)), len(tokens), (len(table), _width(table)))


def _hops(share: np.ndarray, _: Any, trace: Any, w: Any, *rest: Any) -> Work:
    """The replay and the backward pass, which are the hops alone, with no choice of edges.

    An edge takes three multiply-adds a channel and five rows. A node, and a type that a hop walks, take three products
    with a [W, W] matrix.
    """
    width, cuts = _width(w.relation), trace.cuts[share].astype(int)
    nodes, edges = (cuts[:, -1] - cuts[:, 1]).sum(0)
    walked = zip(cuts[:, 1:-1, 1].flat, cuts[:, 2:, 1].flat, strict=True)
    types = sum(np.count_nonzero(np.bincount(trace.edges[first:stop, 1])) for first, stop in walked)
    return Work(3 * width * (edges + (nodes + types) * width), 5 * edges, (2 * nodes // len(share) + 1, width))


KERNELS = {
    "PathE's pair scores, in ranking": (pairs, "_forward", _pair_scores, _add_maximum_multiply_add),
    "PathE's attention, in ranking": (attention, "_forward", _attention, _multiply_add),
    "the bridge's hops, in the backward pass": (hops, "backward", _hops, _multiply_add),
}
"""Where each is, its work, and the loop that gives its arithmetic limit. A mix of operations may run faster."""


def against_limits(clock: Clock, name: str, dataset: Dataset) -> None:
    calls: dict[str, list[tuple[float, Work]]] = defaultdict(list)

    def watched(label: str, kernel: Callable[..., None], count: Callable[..., Work], *arguments: Any) -> None:
        calls[label].append((timed(clock, lambda: kernel(*arguments))[1], count(*arguments)))

    def table() -> Iterator[tuple[object, ...]]:
        for label, (*_, loop) in KERNELS.items():
            peak = arithmetic_limit(clock, loop)
            seconds, works = sum(seconds for seconds, _ in calls[label]), [work for _, work in calls[label]]
            operations, read = sum(work.operations for work in works) / seconds, sum(work.rows for work in works)
            most = memory_limit(clock, *max(work.table for work in works)) if read else None
            memory = (read / seconds / 1e6, most / 1e6, f"{read / seconds / most:.0%}") if most else (None,) * 3
            yield label, operations / 1e9, peak / 1e9, f"{operations / peak:.0%}", *memory

    with one_thread(), ExitStack() as patches:
        model, queries = run_steps(clock, dataset, "pathe", 1).trained.model, dataset.train.triples[:512, :2]
        model.scorer(dataset.train).scores(queries[:1])
        run_steps(clock, dataset, "bridge", 1)
        for label, (module, function, count, _) in KERNELS.items():
            patches.enter_context(
                patch.object(module, function, partial(watched, label, getattr(module, function), count))
            )
        model.scorer(dataset.train).scores(queries)
        run_steps(clock, dataset, "bridge", 8)
        header = "Kernel", "G operations/s", "Limit", "Share", "M rows/s", "Limit", "Share"
        print_table(f"The hot kernels on {name}, on one thread", header, table())
