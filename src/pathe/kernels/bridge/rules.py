"""Rules of two steps, r₁(h, z) ∧ r₂(z, t) ⇒ q(h, t): how often they hold.

A rule's key is r₁ · Y + r₂. Shapes: N entities, Y edge types, Q queries.
"""

from typing import NamedTuple

import numpy as np

from pathe.kernels.bridge.hops import inline, inverse_type
from pathe.kernels.bridge.layout import ABSENT, Edges
from pathe.kernels.threads import kernel


class Neighbours(NamedTuple):
    """Each entity's edges in the order of their targets, so that two entities' common neighbours are found quickly."""

    start: np.ndarray  # int32 [N + 1]
    target: np.ndarray  # int32 [edges]
    type: np.ndarray  # int32 [edges]


class Rules(NamedTuple):
    """Each query's rules, in the order of their keys."""

    span: np.ndarray  # int64 [Q, 2] where they begin and end in the arrays below
    key: np.ndarray  # int64
    confidence: np.ndarray  # float32 of the paths of its two steps, the share that join the ends of a fact
    recall: np.ndarray  # float32 such paths for each fact, and at most 1


@kernel
def neighbours_of(graph: Edges, types: int) -> Neighbours:
    """Every edge has its reverse, so handing each to its target, source by source, sorts them all."""
    start = graph.bundle_start[graph.first_bundle]
    filled, target, edge_type = start.copy(), np.empty_like(graph.target), np.empty_like(graph.target)
    for source in range(len(start) - 1):
        for bundle in range(graph.first_bundle[source], graph.first_bundle[source + 1]):
            for entity in graph.target[graph.bundle_start[bundle] : graph.bundle_start[bundle + 1]]:
                target[filled[entity]] = source
                edge_type[filled[entity]] = inverse_type(graph.bundle_type[bundle], types)
                filled[entity] += 1
    return Neighbours(start, target, edge_type)


@inline
def first_from(values: np.ndarray, low: int, high: int, wanted: int) -> int:
    """The first place in the sorted values[low:high] that holds at least `wanted`; quick if that is near `low`."""
    step = 1
    while low + step < high and values[low + step] < wanted:
        low, step = low + step, 2 * step
    high = min(high, low + step)
    while low < high:
        middle = (low + high) // 2
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def short_paths(graph: Neighbours, types: int, pairs: np.ndarray) -> np.ndarray:
    """int32 [n, 4]: (pair, r₁, z, r₂) for every path of one or two steps between each of the pairs (h, t).

    z is neither h nor t. A path of one step has ABSENT for z and r₂.
    """
    found, count = np.empty((1024, 4), np.int32), 0
    for pair in range(len(pairs)):
        near, far = pairs[pair, 0], pairs[pair, 1]
        turned = graph.start[near + 1] - graph.start[near] > graph.start[far + 1] - graph.start[far]
        if turned:
            near, far = far, near
        match, stop = np.int64(graph.start[far]), np.int64(graph.start[far + 1])
        for edge in range(graph.start[near], graph.start[near + 1]):
            middle, own = graph.target[edge], graph.type[edge]
            match = last = first_from(graph.target, match, stop, np.int64(middle))
            while last < stop and graph.target[last] == middle:
                last += 1
            while count + last - match >= len(found):
                found = np.concatenate((found, found))
            if middle == far:
                found[count, 0], found[count, 1] = pair, inverse_type(own, types) if turned else own
                found[count, 2] = found[count, 3] = ABSENT
                count += 1
            elif middle != near:
                for other in graph.type[match:last]:
                    found[count, 0], found[count, 1], found[count, 2] = pair, other if turned else own, middle
                    found[count, 3] = inverse_type(own if turned else other, types)
                    count += 1
    return found[:count]


@kernel
def count_bodies(graph: Edges, types: int, owner_start: np.ndarray, owners: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """float32: how many paths of the graph take the two steps of each of the sorted rules.

    owners[owner_start[r]:owner_start[r + 1]]: (entity, size) of each bundle of type r.
    """
    bodies, row = np.empty(len(keys), np.float32), np.zeros(types)
    for i in range(len(keys)):
        first = keys[i] // types
        if i == 0 or first != keys[i - 1] // types:
            back = inverse_type(first, types)
            row[:] = 0
            for place in range(owner_start[back], owner_start[back + 1]):
                middle, arriving = owners[place, 0], np.float64(owners[place, 1])
                for bundle in range(graph.first_bundle[middle], graph.first_bundle[middle + 1]):
                    row[graph.bundle_type[bundle]] += arriving * graph.bundle_size[bundle]
                row[back] -= arriving  # there and back along one edge is no path
        bodies[i] = row[keys[i] % types]
    return bodies


@kernel
def withdraw(span: np.ndarray, keys: np.ndarray, hits: np.ndarray, owners: np.ndarray, lost: np.ndarray) -> None:
    """Take one hit from rule lost[i] of query owners[i], for each i."""
    for i in range(len(lost)):
        place = first_from(keys, span[owners[i], 0], span[owners[i], 1], lost[i])
        if place < span[owners[i], 1] and keys[place] == lost[i]:
            hits[place] = max(hits[place] - 1, 0)


@kernel
def best_by_step(rules: Rules, has: np.ndarray) -> np.ndarray:
    """float32 [6, Q, Y]: the best confidence and recall of the rules that have an edge type as their first step; as
    their second; and as their second after a first step that the anchor can take. has: bool [Q, Y], those steps.
    """
    types = has.shape[1]
    best = np.zeros((6, len(has), types), np.float32)
    for query in range(len(has)):
        for rule in range(rules.span[query, 0], rules.span[query, 1]):
            first, second = divmod(np.uint32(rules.key[rule]), np.uint32(types))
            for role, edge_type in enumerate((first, second, second)):
                if role < 2 or has[query, first]:
                    best[2 * role, query, edge_type] = max(best[2 * role, query, edge_type], rules.confidence[rule])
                    best[2 * role + 1, query, edge_type] = max(best[2 * role + 1, query, edge_type], rules.recall[rule])
    return best
