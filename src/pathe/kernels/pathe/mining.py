"""Random walks by rejection. A walk is the row numbers of its triples, in the direction of their edges."""

import numpy as np

from pathe.kernels.chance import below, scramble, stream
from pathe.kernels.grouping import grouped
from pathe.kernels.threads import in_lanes, kernel

ATTEMPTS = 1000
_CELLS_AT_ONCE = 1 << 22
_ONWARD, _CHOICES, _TRIPLE, _RELATION = range(4)
"""An edge's columns. The first two are where the edges of its far end begin, or -1 at a dead end, and their number."""


def mine(
    triples: np.ndarray, num_entities: int, walks: int, steps: int, shortest: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `walks` walks for each entity in turn, as (each walk's length, all their triples)."""
    # Entity e leaves along its out-edges from slot e, and against its in-edges from slot e + num_entities.
    bounds, order = grouped(np.concatenate([triples[:, 0], triples[:, 2] + num_entities]), 2 * num_entities)
    edges = np.empty((len(order), 4), np.int32)
    in_lanes(lambda lane, lanes: _list_edges(lane, lanes, triples, bounds, order, edges), len(order) >> 14)
    size = max(1, min(_CELLS_AT_ONCE // (walks * steps), num_entities // 64))
    firsts = range(0, max(num_entities, 1), size)

    def block(first: int) -> tuple[np.ndarray, np.ndarray]:
        count = min(size, num_entities - first)
        hops, lengths = np.empty((count, walks, steps), np.int32), np.zeros((count, walks), np.int32)
        _mine(bounds, edges, first, shortest, seed, hops, lengths)
        return lengths[lengths > 0], hops[np.arange(steps) < lengths[..., None]]

    by_lane = in_lanes(lambda lane, lanes: [block(first) for first in firsts[lane::lanes]], len(firsts))
    lengths, hops = zip(*(by_lane[i % len(by_lane)][i // len(by_lane)] for i in range(len(firsts))), strict=True)
    return np.concatenate(lengths), np.concatenate(hops)


@kernel
def _list_edges(
    lane: int, lanes: int, triples: np.ndarray, bounds: np.ndarray, order: np.ndarray, edges: np.ndarray
) -> None:
    """An edge holds all that a step needs, so that on a large graph the step waits for memory only once."""
    for edge in range(len(order) * lane // lanes, len(order) * (lane + 1) // lanes):
        backward = order[edge] >= len(triples)
        triple = order[edge] - backward * len(triples)
        slot = triples[triple, 0] + len(bounds) // 2 if backward else triples[triple, 2]
        size = bounds[slot + 1] - bounds[slot]
        edges[edge, _ONWARD], edges[edge, _CHOICES] = bounds[slot] if size else -1, size
        edges[edge, _TRIPLE], edges[edge, _RELATION] = triple, triples[triple, 1]


@kernel
def _mine(
    bounds: np.ndarray, edges: np.ndarray, first: int, shortest: int, seed: int, hops: np.ndarray, lengths: np.ndarray
) -> None:
    num_entities = len(bounds) // 2
    _, walks, steps = hops.shape
    visited, taken, patterns = np.empty(steps, np.int32), np.empty(steps, np.int64), np.empty(walks, np.uint64)
    for i in range(len(hops)):
        state = stream(seed, first + i)
        for _ in range(2):
            found = longest = 0
            for _ in range(ATTEMPTS):
                state, backward = below(state, 2)
                slot = first + i + backward * num_entities
                state, length = _walk(state, edges, bounds[slot], bounds[slot + 1] - bounds[slot], visited, taken)
                if length < shortest:
                    continue
                pattern = np.uint64(0)
                for k in range(length):
                    edge = taken[length - 1 - k if backward else k]
                    hops[i, found, k] = edges[edge, _TRIPLE]
                    pattern = scramble(pattern ^ np.uint64(edges[edge, _RELATION]))
                if _among(pattern, patterns, found):
                    continue
                patterns[found], lengths[i, found] = pattern, length
                found, longest = found + 1, max(longest, length)
                if found == walks:
                    break
            if longest >= 2:
                break
            for k in range(found):
                lengths[i, k] = 0


@kernel
def _walk(
    state: np.uint64, edges: np.ndarray, onward: int, choices: int, visited: np.ndarray, taken: np.ndarray
) -> tuple[np.uint64, int]:
    """Walk to a dead end or until `taken` is full. The length is 0 if an entity, known by `onward`, comes twice."""
    for step in range(len(taken)):
        if not choices:
            return state, step
        state, choice = below(state, choices)
        visited[step], taken[step] = onward, onward + choice
        onward, choices = edges[taken[step], _ONWARD], edges[taken[step], _CHOICES]
        if _among(onward, visited, step + 1):
            return state, 0
    return state, len(taken)


@kernel
def _among(value: int, values: np.ndarray, count: int) -> bool:
    found = False
    for k in range(count):
        found |= values[k] == value
    return found
