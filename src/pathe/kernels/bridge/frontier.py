"""Which edges a hop walks: those that a query may see, from its strongest senders, within the limits."""

from typing import Any, NamedTuple

import numpy as np

from pathe.kernels.bridge.hops import States, appraise, inline, inverse_type, lean
from pathe.kernels.bridge.layout import ABSENT, Edges, Limits, Queries, Weights
from pathe.kernels.vectors import load, total


class Marks(NamedTuple):
    """One query's bookkeeping. `node`, `barred` and `popularity` are clean between queries."""

    nodes: np.ndarray  # as in Trace
    edges: np.ndarray
    cuts: np.ndarray  # [L + 2, 2]
    number: np.ndarray  # int32 [nodes] a node's number in the stored trace
    node: np.ndarray  # int32 [N] each entity's latest node, or ABSENT
    barred: np.ndarray  # bool [N] kept off the shortlist
    popularity: np.ndarray  # float32 [C]
    reached: np.ndarray  # int32 [N] entities in the order of arrival
    listed: np.ndarray  # int32 [N] senders' nodes, or the pool's entities
    hubs: np.ndarray  # int32 [nodes, 4] bundles past their share: sending node, type, bundle, size
    worth: np.ndarray  # float32 [nodes] theirs
    key: np.ndarray  # float32 [N] their keys
    log_weight: np.ndarray  # float32 [N] their weights


@lean
def threshold(keys: np.ndarray, count: int, most: int) -> np.float32:
    """The (most + 1)th largest of keys[:count], or -inf if there are no more than `most`."""
    if count <= most:
        return np.float32(-np.inf)
    low = high = keys[0]
    for i in range(count):
        low, high = min(low, keys[i]), max(high, keys[i])
    floor = low
    # Bisect by counting, which vectorises, unlike a partition. At most `most` keys are ever above `high`.
    middle = (low + high) / np.float32(2)
    while low < middle < high:
        above = np.int32(0)
        for i in range(count):
            above = np.int32(above + np.int32(keys[i] > middle))
        if above > most:
            low = middle
        else:
            high = middle
        if above == most:
            break
        middle = (low + high) / np.float32(2)
    above, largest = np.int32(0), floor
    for i in range(count):
        above += keys[i] > floor
        largest = max(largest, keys[i] if keys[i] <= high else floor)
    return floor if above <= most else largest


@inline
def context_row(graph: Edges, q: Queries, query: int, entity: int) -> int:
    if entity == q.anchor[query]:
        return q.own_row[query, 0]
    return q.own_row[query, 1] if entity == q.answer[query] else graph.row[entity]


@inline
def visible_part(graph: Edges, q: Queries, query: int, source: int, bundle: int) -> tuple[Any, Any, Any]:
    """A bundle's size as the query sees it, and two entities that it may not lead to, each of which may be ABSENT."""
    edge_type, cold = graph.bundle_type[bundle], np.int64(q.cold[query])
    back = inverse_type(edge_type, q.hidden.shape[1])
    other_end = np.int64(ABSENT)
    if source == q.anchor[query] and q.hidden[query, edge_type]:
        other_end = np.int64(q.answer[query])
    elif source == q.answer[query] and q.hidden[query, back]:
        other_end = np.int64(q.anchor[query])
    size = 0 if source == cold and q.cold_types[query, edge_type] else graph.bundle_size[bundle] - (other_end != ABSENT)
    return size, other_end, cold if q.cold_types[query, back] else np.int64(ABSENT)


@inline
def _send(
    graph: Edges, q: Queries, query: int, sender: int, bundle: int, first: int, ends: tuple[int, int, int], m: Marks
) -> tuple[int, int, int]:
    """List a bundle's edges. ends: the numbers of entities reached, nodes and edges; returned as they then are."""
    reached, nodes, edges = ends
    _, other_end, cold = visible_part(graph, q, query, m.nodes[sender, 0], bundle)
    edge_type = graph.bundle_type[bundle]
    for edge in range(graph.bundle_start[bundle], graph.bundle_start[bundle + 1]):
        target = graph.target[edge]
        if (target == other_end) | (target == cold):
            continue
        node = m.node[target]
        if node < first:
            row = context_row(graph, q, query, target)
            m.reached[reached] = target
            reached += node == ABSENT
            m.nodes[nodes, 0], m.nodes[nodes, 1], m.nodes[nodes, 2] = target, row, node
            m.node[target] = node = nodes
            nodes += 1
        m.edges[edges, 0], m.edges[edges, 1], m.edges[edges, 2] = sender, edge_type, node
        edges += 1
    return reached, nodes, edges


@inline
def _has_room(graph: Edges, bundle: int, ends: tuple[int, int, int], m: Marks) -> bool:
    size = graph.bundle_start[bundle + 1] - graph.bundle_start[bundle]
    return (ends[1] + size <= len(m.nodes)) & (ends[2] + size <= len(m.edges))


@lean
def _worth_needed(hubs: np.ndarray, worth: np.ndarray, limits: Limits) -> np.float32:
    """The least bar such that the bundles that are worth more than it fit in the budget together."""
    low, high = np.float32(limits.least_worth), np.float32(limits.least_worth)
    for i in range(len(hubs)):
        high = max(high, worth[i])
    bar = low
    while True:
        edges = 0
        for i in range(len(hubs)):
            edges += hubs[i, 3] * (worth[i] > bar)
        if edges <= limits.hub_edges:
            high = bar
        else:
            low = bar
        bar = (low + high) / np.float32(2)
        if not low < bar < high:
            return high


@lean
def push(
    graph: Edges,
    q: Queries,
    query: int,
    limits: Limits,
    w: Weights,
    state_weight: Any,
    hop: int,
    reached: int,
    s: States,
    m: Marks,
) -> int:
    """List a hop's nodes and edges. Returns the number of entities reached so far, negated if room ran out."""
    for i in range(reached):
        sent = load(s.sent, m.node[m.reached[i]])
        m.key[i] = total(sent * sent)
    weakest = threshold(m.key, reached, limits.senders)
    senders = 0
    for i in range(reached):
        m.listed[senders] = m.node[m.reached[i]]
        senders += m.key[i] > weakest

    share, hubs = limits.fanout // max(senders, 1), np.int64(0)
    first = np.int64(m.cuts[hop + 1, 0])
    ends = reached, first, np.int64(m.cuts[hop + 1, 1])
    for sender in m.listed[:senders]:
        source = m.nodes[sender, 0]
        for bundle in range(graph.first_bundle[source], graph.first_bundle[source + 1]):
            size = visible_part(graph, q, query, source, bundle)[0]
            if 0 < size <= share:
                if not _has_room(graph, bundle, ends, m):
                    return -ends[0]
                ends = _send(graph, q, query, sender, bundle, first, ends, m)
            elif 0 < size <= limits.hub_edges:
                if hubs == len(m.hubs):
                    return -ends[0]
                m.hubs[hubs, 0], m.hubs[hubs, 1] = sender, graph.bundle_type[bundle]
                m.hubs[hubs, 2], m.hubs[hubs, 3] = bundle, size
                hubs += 1

    if hubs:
        appraise(w, q, query, hop, state_weight, m.hubs[:hubs], m.worth, s)
        bar = _worth_needed(m.hubs[:hubs], m.worth, limits)
        for i in range(hubs):
            if m.worth[i] > bar:
                if not _has_room(graph, m.hubs[i, 2], ends, m):
                    return -ends[0]
                ends = _send(graph, q, query, m.hubs[i, 0], m.hubs[i, 2], first, ends, m)
    m.cuts[hop + 2, 0], m.cuts[hop + 2, 1] = ends[1], ends[2]
    return ends[0]
