"""Random walks by rejection. A walk is the row numbers of its triples, in the direction of their edges."""

import numpy as np

from pathe.kernels.pathe.chance import below, scramble, stream
from pathe.kernels.threads import in_lanes, kernel

ATTEMPTS = 1000
_CELLS_AT_ONCE = 1 << 22


def mine(
    triples: np.ndarray, num_entities: int, walks: int, steps: int, shortest: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `walks` walks for each entity in turn, as (each walk's length, all their triples)."""
    heads, relations, tails = triples.T
    # Entity e leaves along its out-edges from slot e, and against its in-edges from slot e + num_entities.
    slots = np.concatenate([heads, tails + num_entities])
    order = np.argsort(slots, kind="stable")
    bounds = np.concatenate([[0], np.cumsum(np.bincount(slots, minlength=2 * num_entities))])
    edges = bounds, np.concatenate([tails, heads])[order], (order % max(len(triples), 1)).astype(np.int32)
    relations = np.ascontiguousarray(relations)

    def block(first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        hops, lengths = np.empty((count, walks, steps), np.int32), np.zeros((count, walks), np.int32)
        in_lanes(lambda lane, lanes: _mine(lane, lanes, *edges, relations, first, shortest, seed, hops, lengths), count)
        return lengths[lengths > 0], hops[np.arange(steps) < lengths[..., None]]

    size = max(1, _CELLS_AT_ONCE // (walks * steps))
    blocks = [block(first, min(size, num_entities - first)) for first in range(0, max(num_entities, 1), size)]
    return np.concatenate([lengths for lengths, _ in blocks]), np.concatenate([hops for _, hops in blocks])


@kernel
def _mine(
    lane: int,
    lanes: int,
    bounds: np.ndarray,
    ends: np.ndarray,
    numbers: np.ndarray,
    relations: np.ndarray,
    first: int,
    shortest: int,
    seed: int,
    hops: np.ndarray,
    lengths: np.ndarray,
) -> None:
    num_entities = len(bounds) // 2
    _, walks, steps = hops.shape
    visited, taken, patterns = np.empty(steps + 1, np.int32), np.empty(steps, np.int64), np.empty(walks, np.uint64)
    for i in range(lane, len(hops), lanes):
        state = stream(seed, first + i)
        visited[0] = first + i
        for _ in range(2):
            found = longest = 0
            for _ in range(ATTEMPTS):
                state, backward = below(state, 2)
                state, length = _walk(state, bounds, ends, backward * num_entities, visited, taken)
                if length < shortest:
                    continue
                pattern = np.uint64(0)
                for k in range(length):
                    hops[i, found, k] = numbers[taken[length - 1 - k if backward else k]]
                    pattern = scramble(pattern ^ np.uint64(relations[hops[i, found, k]]))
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
    state: np.uint64, bounds: np.ndarray, ends: np.ndarray, offset: int, visited: np.ndarray, taken: np.ndarray
) -> tuple[np.uint64, int]:
    """Walk from visited[0] to a dead end or until `taken` is full. The length is 0 if an entity comes twice."""
    for step in range(len(taken)):
        slot = visited[step] + offset
        if bounds[slot] == bounds[slot + 1]:
            return state, step
        state, choice = below(state, bounds[slot + 1] - bounds[slot])
        taken[step] = bounds[slot] + choice
        visited[step + 1] = ends[taken[step]]
        if _among(visited[step + 1], visited, step + 1):
            return state, 0
    return state, len(taken)


@kernel
def _among(value: int, values: np.ndarray, count: int) -> bool:
    found = False
    for k in range(count):
        found |= values[k] == value
    return found
