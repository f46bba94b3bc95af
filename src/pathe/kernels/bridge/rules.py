"""Rules of two steps, r₁(h, z) ∧ r₂(z, t) ⇒ q(h, t): how often they hold, and what they say of a query's candidates.

A rule's key is r₁ · Y + r₂. Shapes: N entities, Y edge types, Q queries, K shortlist places.
"""

from typing import NamedTuple

import numpy as np

from pathe.kernels.bridge.frontier import visible_part
from pathe.kernels.bridge.hops import inverse_type
from pathe.kernels.bridge.layout import ABSENT, Edges, Queries
from pathe.kernels.threads import in_lanes, kernel

LARGEST_FIRST, LARGEST_SECOND = 512, 4096
"""A weak rule is applied through bundles of at most these sizes, in its first and its second step."""
WEAKEST, STRONG = 2e-4, 0.05
"""Confidences. A weaker rule is not applied. A strong one has few paths for each fact, so it needs no limit."""
RULE_SCORES = 3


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


@kernel
def _first_from(values: np.ndarray, low: int, high: int, wanted: int) -> int:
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
            match = last = _first_from(graph.target, match, stop, np.int64(middle))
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
        place = _first_from(keys, span[owners[i], 0], span[owners[i], 1], lost[i])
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


def rule_scores(graph: Edges, queries: Queries, rules: Rules, candidates: np.ndarray) -> np.ndarray:
    """float32 [Q, 1 + K, 3]: over the visible paths from the anchor to each of the [Q, K] candidates,

    (max confidence, Σ confidence, Σ recall / (the size of the first bundle · the size of the second)).
    Place 0 holds the largest of each over all the entities that are no stated answer.
    """
    out = np.empty((len(candidates), 1 + candidates.shape[1], RULE_SCORES), np.float32)
    in_lanes(lambda lane, lanes: _apply(lane, lanes, graph, queries, rules, candidates, out), len(candidates))
    return out


@kernel
def _apply(
    lane: int, lanes: int, graph: Edges, q: Queries, rules: Rules, candidates: np.ndarray, out: np.ndarray
) -> None:
    types = q.hidden.shape[1]
    slot, rule_of = np.zeros(len(graph.row), np.int32), np.full(types, ABSENT, np.int64)
    met, scores = np.empty(len(graph.row) + 2, np.int32), np.empty((len(graph.row) + 2, RULE_SCORES), np.float32)
    scores[0] = 0
    for query in range(lane, len(candidates), lanes):
        anchor, count, stated = q.anchor[query], 1, ABSENT
        high, stop = rules.span[query, 0], rules.span[query, 1]
        for first in range(graph.first_bundle[anchor], graph.first_bundle[anchor + 1]):
            edge_type = np.int64(graph.bundle_type[first])
            stated = first if edge_type == q.type[query] else stated
            first_size, first_end, first_cold = visible_part(graph, q, query, anchor, first)
            low = _first_from(rules.key, high, stop, edge_type * types)
            high = _first_from(rules.key, low, stop, (edge_type + 1) * types)
            weakest, usable = WEAKEST if first_size <= LARGEST_FIRST else STRONG, False
            for rule in range(low, high if first_size else low):
                if rules.confidence[rule] >= weakest:
                    rule_of[rules.key[rule] - edge_type * types], usable = rule, True
            if not usable:
                continue
            for middle in graph.target[graph.bundle_start[first] : graph.bundle_start[first + 1]]:
                if (middle == first_end) | (middle == first_cold) | (middle == anchor):
                    continue
                for second in range(graph.first_bundle[middle], graph.first_bundle[middle + 1]):
                    rule = rule_of[graph.bundle_type[second]]
                    if rule == ABSENT:
                        continue
                    size, other_end, cold = visible_part(graph, q, query, middle, second)
                    if not size or (size > LARGEST_SECOND and rules.confidence[rule] < STRONG):
                        continue
                    confidence, flow = rules.confidence[rule], rules.recall[rule] / np.float32(first_size * size)
                    for target in graph.target[graph.bundle_start[second] : graph.bundle_start[second + 1]]:
                        if (target == other_end) | (target == cold) | (target == middle) | (target == anchor):
                            continue
                        if not slot[target]:
                            slot[target] = count
                            met[count] = target
                            scores[count, 0] = scores[count, 1] = scores[count, 2] = 0
                            count += 1
                        own = slot[target]
                        scores[own, 0] = max(scores[own, 0], confidence)
                        scores[own, 1] += confidence
                        scores[own, 2] += flow
            for rule in range(low, high):
                rule_of[rules.key[rule] - edge_type * types] = ABSENT

        for place in range(candidates.shape[1]):
            entity = candidates[query, place]
            for score in range(RULE_SCORES):
                out[query, 1 + place, score] = scores[0 if entity == ABSENT else slot[entity], score]
        if stated != ABSENT:
            for entity in graph.target[graph.bundle_start[stated] : graph.bundle_start[stated + 1]]:
                if entity != q.answer[query]:
                    scores[slot[entity]] = 0
        out[query, 0] = 0
        for place in range(1, count):
            slot[met[place]] = 0
            for score in range(RULE_SCORES):
                out[query, 0, score] = max(out[query, 0, score], scores[place, score])
