"""The loops of the structural metrics that sparse products cannot do in linear memory: triangles, distances, walks."""

import numpy as np
from scipy.sparse import csr_array

from pathe.kernels.chance import below, scramble, stream
from pathe.kernels.threads import in_lanes, kernel

_GUESSES = 4
"""Draws among all of an entity's edges, before those that are still open are counted."""


def triangles(links: csr_array) -> np.ndarray:
    """int64 [nodes]: the triangles at each node of a symmetric matrix without a diagonal."""
    count = links.shape[0]
    # An edge is kept at its end of lower degree, so no node keeps more than √(2·edges), be it a hub or not.
    order = np.diff(links.indptr).astype(np.int64) * count + np.arange(count)
    rows, columns = links.tocoo().coords
    upward = order[rows] < order[columns]
    bounds, ends = np.searchsorted(rows[upward], np.arange(count + 1)), columns[upward].astype(np.int32)
    return np.sum(in_lanes(lambda lane, lanes: _triangles(lane, lanes, bounds, ends), count), axis=0)


@kernel
def _triangles(lane: int, lanes: int, bounds: np.ndarray, ends: np.ndarray) -> np.ndarray:
    count = len(bounds) - 1
    found, beside = np.zeros(count, np.int64), np.full(count, -1, np.int32)
    for u in range(lane, count, lanes):
        for i in range(bounds[u], bounds[u + 1]):
            beside[ends[i]] = u
        for i in range(bounds[u], bounds[u + 1]):
            v = ends[i]
            for j in range(bounds[v], bounds[v + 1]):
                if beside[ends[j]] == u:
                    found[u] += 1
                    found[v] += 1
                    found[ends[j]] += 1
    return found


def distances(links: csr_array, sources: np.ndarray, targets: np.ndarray, farthest: int) -> np.ndarray:
    """float [pairs]: the fewest edges from each source to its target, or infinity if that is more than `farthest`."""
    back = links.T.tocsr()
    # Node v goes along its edges from slot v, and against them from slot v + nodes.
    bounds = np.concatenate([links.indptr[:-1], back.indptr + np.int64(links.nnz)])
    ends = np.concatenate([links.indices, back.indices], dtype=np.int32)
    pairs, found = np.stack([sources, targets], axis=1, dtype=np.int64), np.full(len(sources), np.inf)
    in_lanes(lambda lane, lanes: _distances(lane, lanes, bounds, ends, pairs, farthest, found), len(pairs))
    return found


@kernel
def _distances(
    lane: int, lanes: int, bounds: np.ndarray, ends: np.ndarray, pairs: np.ndarray, farthest: int, found: np.ndarray
) -> None:
    """Search from both ends of a pair, always a level further on the side whose frontier has fewer edges."""
    count = len(bounds) // 2
    marks, queues = np.full(count, -1, np.int32), np.empty((2, count), np.int32)
    firsts, stops, edges = np.empty(2, np.int64), np.empty(2, np.int64), np.empty(2, np.int64)
    for pair in range(lane, len(pairs), lanes):
        if pairs[pair, 0] == pairs[pair, 1]:
            found[pair] = 0
            continue
        for side in range(2):
            node = pairs[pair, side]
            marks[node], queues[side, 0], firsts[side], stops[side] = 2 * pair + side, node, 0, 1
            edges[side] = bounds[node + side * count + 1] - bounds[node + side * count]
        for length in range(1, farthest + 1):
            side = 1 if edges[1] < edges[0] else 0
            if edges[side] == 0:
                break
            own, offset, stop, ahead, met = 2 * pair + side, side * count, stops[side], 0, False
            for i in range(firsts[side], stops[side]):
                slot = queues[side, i] + offset
                for j in range(bounds[slot], bounds[slot + 1]):
                    node = ends[j]
                    if marks[node] == own ^ 1:
                        met = True
                        break
                    if marks[node] != own:
                        marks[node], queues[side, stop] = own, node
                        stop, ahead = stop + 1, ahead + bounds[node + offset + 1] - bounds[node + offset]
                if met:
                    break
            if met:
                found[pair] = length
                break
            firsts[side], stops[side], edges[side] = stops[side], stop, ahead


def survey_paths(
    triples: np.ndarray, num_entities: int, *, paths: int, tries: int, nodes: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Draw up to `paths` distinct paths at each entity, in `tries` walks of at most `nodes` entities, none met twice.

    Gives [entities, 3]: the paths kept, their distinct relation sequences and their distinct relations; and
    [nodes + 1]: how many paths have each number of entities.
    """
    heads, relations, tails = triples.T
    slots = np.concatenate([heads, tails + num_entities])
    order = np.argsort(slots, kind="stable")
    bounds = np.searchsorted(slots[order], np.arange(2 * num_entities + 1))
    edges = bounds, np.concatenate([tails, heads])[order], np.tile(relations, 2)[order]
    tallies = np.zeros((num_entities, 3), np.int32)
    lengths = in_lanes(
        lambda lane, lanes: _survey(lane, lanes, *edges, paths, tries, nodes, seed, tallies), len(tallies)
    )
    return tallies, np.sum(lengths, axis=0)


@kernel
def _survey(
    lane: int,
    lanes: int,
    bounds: np.ndarray,
    ends: np.ndarray,
    relations: np.ndarray,
    paths: int,
    tries: int,
    nodes: int,
    seed: int,
    tallies: np.ndarray,
) -> np.ndarray:
    lengths, taken = np.zeros(nodes + 1, np.int64), np.empty(nodes - 1, np.int64)
    routes, sequences = np.empty(paths, np.uint64), np.empty(paths, np.uint64)
    visited, used_by, walk = np.zeros(len(tallies), np.int64), np.full(relations.max() + 1, -1), 0
    for entity in range(lane, len(tallies), lanes):
        state, kept = stream(seed, entity), 0
        for _ in range(tries):
            state, backward = below(state, 2)
            node, steps, walk = entity, 0, walk + 1
            while steps < len(taken):
                visited[node] = walk
                slot = node + backward * len(tallies)
                state, edge = _open_edge(state, bounds[slot], bounds[slot + 1], ends, visited, walk)
                if edge < 0:
                    break
                taken[steps], node, steps = edge, ends[edge], steps + 1
            route = sequence = np.uint64(0)
            for k in range(steps):
                edge = taken[steps - 1 - k if backward else k]
                route, sequence = scramble(route ^ np.uint64(edge)), scramble(sequence ^ np.uint64(relations[edge]))
            if steps == 0 or route in routes[:kept]:
                continue
            tallies[entity, 1] += sequence not in sequences[:kept]
            for k in range(steps):
                tallies[entity, 2] += used_by[relations[taken[k]]] != entity
                used_by[relations[taken[k]]] = entity
            routes[kept], sequences[kept], kept = route, sequence, kept + 1
            lengths[steps + 1] += 1
            if kept == paths:
                break
        tallies[entity, 0] = kept
    return lengths


@kernel
def _open_edge(
    state: np.uint64, first: int, stop: int, ends: np.ndarray, visited: np.ndarray, walk: int
) -> tuple[np.uint64, int]:
    """A uniform edge among those in [first, stop) whose end this walk has not visited, or -1."""
    for _ in range(min(_GUESSES, stop - first)):
        state, choice = below(state, stop - first)
        if visited[ends[first + choice]] != walk:
            return state, first + choice
    chosen, seen = -1, 0
    for edge in range(first, stop):
        if visited[ends[edge]] != walk:
            seen += 1
            state, choice = below(state, seen)
            chosen = edge if choice == 0 else chosen
    return state, chosen
