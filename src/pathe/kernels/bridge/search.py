"""Which edges a query walks: push from the strongest senders, choose the shortlist, pull its last hop.

A query runs from start to end on one thread, so its states stay in cache and it cannot depend on another query.
"""

from typing import NamedTuple

import numpy as np

from pathe.kernels.bridge.hops import States, advance, begin, inline, inverse_type, lean
from pathe.kernels.bridge.layout import ABSENT, Edges, Limits, Pool, Prior, Queries, Shortlist, Trace, Weights
from pathe.kernels.vectors import load, store, total, zero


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
    key: np.ndarray  # float32 [N] their keys
    log_weight: np.ndarray  # float32 [N] their weights


@lean
def _threshold(keys: np.ndarray, count: int, most: int) -> np.float32:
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
def _row(graph: Edges, q: Queries, query: int, entity: int) -> int:
    if entity == q.anchor[query]:
        return q.own_row[query, 0]
    return q.own_row[query, 1] if entity == q.answer[query] else graph.row[entity]


@inline
def _hidden_target(q: Queries, query: int, source: int, kind: int) -> int:
    """The entity that the bundle (source, kind) may not lead to, or ABSENT."""
    if source == q.anchor[query] and q.hidden[query, kind]:
        return q.answer[query]
    if source == q.answer[query] and q.hidden[query, inverse_type(kind, q.hidden.shape[1])]:
        return q.anchor[query]
    return ABSENT


@lean
def _push(graph: Edges, q: Queries, query: int, limits: Limits, hop: int, reached: int, s: States, m: Marks) -> int:
    """List a hop's nodes and edges. Returns the number of entities reached so far, negated if room ran out."""
    for i in range(reached):
        sent = load(s.sent, m.node[m.reached[i]])
        m.key[i] = total(sent * sent)
    threshold = _threshold(m.key, reached, limits.senders)
    senders = 0
    for i in range(reached):
        m.listed[senders] = m.node[m.reached[i]]
        senders += m.key[i] > threshold
    largest = limits.fanout // max(senders, 1)
    first = nodes = m.cuts[hop + 1, 0]
    edges = m.cuts[hop + 1, 1]
    for sender in m.listed[:senders]:
        source = m.nodes[sender, 0]
        for bundle in range(graph.first_bundle[source], graph.first_bundle[source + 1]):
            kind, start, stop = graph.bundle_type[bundle], graph.bundle_start[bundle], graph.bundle_start[bundle + 1]
            hidden = _hidden_target(q, query, source, kind)
            if graph.bundle_size[bundle] - (hidden != ABSENT) > largest:
                continue
            if nodes + stop - start > len(m.nodes) or edges + stop - start > len(m.edges):
                return -reached
            for edge in range(start, stop):
                target = graph.target[edge]
                if target == hidden:
                    continue
                node = m.node[target]
                if node < first:
                    row = _row(graph, q, query, target)
                    m.reached[reached] = target
                    reached += node == ABSENT
                    m.nodes[nodes, 0], m.nodes[nodes, 1], m.nodes[nodes, 2] = target, row, node
                    m.node[target] = node = nodes
                    nodes += 1
                m.edges[edges, 0], m.edges[edges, 1], m.edges[edges, 2] = sender, kind, node
                edges += 1
    m.cuts[hop + 2, 0], m.cuts[hop + 2, 1] = nodes, edges
    return reached


@lean
def _mark(graph: Edges, q: Queries, query: int, pool: Pool, m: Marks, on: bool) -> None:
    """Set or clear the query's popularity, and the bar on its known answers and on the answer of place 0."""
    anchor, asked, answer = q.anchor[query], q.type[query], q.answer[query]
    for i in range(pool.popular_start[asked], pool.popular_start[asked + 1]):
        m.popularity[pool.popular_row[i]] = pool.popularity[i] * on
    for bundle in range(graph.first_bundle[anchor], graph.first_bundle[anchor + 1]):
        if graph.bundle_type[bundle] == asked:
            for edge in range(graph.bundle_start[bundle], graph.bundle_start[bundle + 1]):
                m.barred[graph.target[edge]] = on
    if answer != ABSENT:
        m.barred[answer] = on
        m.popularity[q.own_row[query, 0]] = q.own_popularity[query, 0] * on
        m.popularity[q.own_row[query, 1]] = q.own_popularity[query, 1] * on


@lean
def _choose(
    graph: Edges, q: Queries, query: int, pool: Pool, prior: Prior, reached: int, s: States, m: Marks, out: Shortlist
) -> None:
    """Fill the query's shortlist."""
    taste, probe, slope, step = (
        load(prior.taste, query),
        load(prior.probe, query),
        prior.slope[query],
        prior.step[query],
    )
    sharpness, shift, cycle = np.float32(pool.sharpness), pool.shift[query], len(pool.noise) - 1
    count = 0
    for i in range(reached + len(pool.sample)):
        if i < reached:
            entity, log_weight = m.reached[i], np.float32(0)
            if m.barred[entity] or not pool.allowed[entity]:
                continue
            terms = probe * load(s.state, m.node[entity])
        else:
            entity, log_weight = pool.sample[i - reached], pool.log_weight[i - reached]
            if m.barred[entity] | (m.node[entity] != ABSENT):
                continue
            terms = zero(s.state)
        row = _row(graph, q, query, entity)
        popularity = m.popularity[row]
        coarse = (
            total(terms + taste * load(prior.context, row)) + slope * popularity + step * np.float32(popularity > 0)
        )
        if out.coarse.shape[1]:
            out.coarse[query, entity] = coarse
        m.listed[count], m.log_weight[count] = entity, log_weight
        m.key[count] = sharpness * (coarse + log_weight) + pool.noise[(entity + shift) & cycle]
        count += 1
    places = out.entity.shape[1]
    threshold = _threshold(m.key, count, places - 1)
    for place in range(places):
        out.entity[query, place], out.boost[query, place] = ABSENT, 0
    out.entity[query, 0] = q.answer[query]
    place = 1
    for i in range(count):
        if m.key[i] > threshold and place < places:
            margin = m.key[i] - pool.noise[(m.listed[i] + shift) & cycle] - threshold
            out.entity[query, place], out.boost[query, place] = m.listed[i], m.log_weight[i] - min(margin, 0)
            place += 1
    for place in range(places):
        entity = out.entity[query, place]
        row = 0 if entity == ABSENT else _row(graph, q, query, entity)
        out.row[query, place], out.popularity[query, place] = row, m.popularity[row] * (entity != ABSENT)


@lean
def _pull(graph: Edges, q: Queries, query: int, limits: Limits, m: Marks, out: Shortlist, ends: np.ndarray) -> bool:
    """List the last hop's nodes and edges, and each place's two nodes. Returns whether there was room."""
    nodes, edges = m.cuts[limits.hops, 0], m.cuts[limits.hops, 1]
    for place in range(len(ends)):
        target = out.entity[query, place]
        ends[place, 0] = ends[place, 1] = ABSENT if target == ABSENT else m.node[target]
        if target == ABSENT:
            continue
        before = edges
        for bundle in range(graph.first_bundle[target], graph.first_bundle[target + 1]):
            kind, start, stop = graph.bundle_type[bundle], graph.bundle_start[bundle], graph.bundle_start[bundle + 1]
            hidden = _hidden_target(q, query, target, kind)
            if graph.bundle_size[bundle] - (hidden != ABSENT) > limits.fanin:
                continue
            if nodes == len(m.nodes) or edges + stop - start > len(m.edges):
                return False
            kind = inverse_type(kind, q.hidden.shape[1])
            for edge in range(start, stop):
                source = graph.target[edge]
                m.edges[edges, 0], m.edges[edges, 1], m.edges[edges, 2] = m.node[source], kind, nodes
                edges += (m.node[source] != ABSENT) & (source != hidden)
        if edges > before:
            m.nodes[nodes, 0], m.nodes[nodes, 1], m.nodes[nodes, 2] = target, out.row[query, place], m.node[target]
            ends[place, 1] = nodes
            nodes += 1
    m.cuts[limits.hops + 1, 0], m.cuts[limits.hops + 1, 1] = nodes, edges
    return True


@lean
def _record(query: int, hops: int, m: Marks, trace: Trace, nodes: int, edges: int) -> None:
    """Store the nodes and edges that bear on the shortlist, from position (nodes, edges) of the trace."""
    ends, number = trace.ends[query], m.number
    for node in range(m.cuts[hops + 1, 0]):
        number[node] = node == 0
    for place in range(len(ends)):
        number[max(ends[place, 1], 0)] = 1
    for part in range(hops, 0, -1):
        for node in range(m.cuts[part, 0], m.cuts[part + 1, 0]):
            number[max(m.nodes[node, 2], 0)] |= number[node]
        for edge in range(m.cuts[part, 1], m.cuts[part + 1, 1]):
            number[m.edges[edge, 0]] |= number[m.edges[edge, 2]]
    first = nodes
    for part in range(hops + 1):
        trace.cuts[query, part, 0], trace.cuts[query, part, 1] = nodes, edges
        for node in range(m.cuts[part, 0], m.cuts[part + 1, 0]):
            needed, previous = number[node], m.nodes[node, 2]
            number[node] = nodes - first if needed else ABSENT
            trace.nodes[nodes, 0], trace.nodes[nodes, 1] = m.nodes[node, 0], m.nodes[node, 1]
            trace.nodes[nodes, 2] = ABSENT if previous == ABSENT else number[previous]
            nodes += needed
        for edge in range(m.cuts[part, 1], m.cuts[part + 1, 1]):
            receiver = number[m.edges[edge, 2]]
            trace.edges[edges, 0], trace.edges[edges, 1] = number[m.edges[edge, 0]], m.edges[edge, 1]
            trace.edges[edges, 2] = receiver
            edges += receiver != ABSENT
    trace.cuts[query, hops + 1, 0], trace.cuts[query, hops + 1, 1] = nodes, edges
    for place in range(len(ends)):
        for end in range(2):
            if ends[place, end] != ABSENT:
                ends[place, end] = number[ends[place, end]]


@lean
def search(
    share: np.ndarray,
    graph: Edges,
    q: Queries,
    limits: Limits,
    pool: Pool,
    prior: Prior,
    w: Weights,
    s: States,
    m: Marks,
    out: Shortlist,
    trace: Trace,
    record: bool,
) -> int:
    """Answer the queries in `share` until room runs out in the marks or the trace, and return how many were done."""
    hops, places = limits.hops, out.entity.shape[1]
    stored_nodes = stored_edges = 0
    for done in range(len(share)):
        if stored_nodes + len(m.nodes) > len(trace.nodes) or stored_edges + len(m.edges) > len(trace.edges):
            return done
        query = np.int64(share[done])
        anchor, row, ends = q.anchor[query], q.own_row[query, 0], trace.ends[query]
        m.nodes[0, 0], m.nodes[0, 1], m.nodes[0, 2] = anchor, row, ABSENT
        m.cuts[0, 0] = m.cuts[0, 1] = m.cuts[1, 1] = m.node[anchor] = 0
        m.cuts[1, 0], m.reached[0], reached = 1, anchor, np.int64(1)
        begin(w, query, row, s)
        fits = True
        for hop in range(hops):
            if hop < hops - 1:
                reached = _push(graph, q, query, limits, hop, reached, s, m)
                fits = reached > 0
            else:
                _mark(graph, q, query, pool, m, np.bool_(True))
                _choose(graph, q, query, pool, prior, reached, s, m, out)
                _mark(graph, q, query, pool, m, np.bool_(False))
                fits = _pull(graph, q, query, limits, m, out, ends)
            if not fits:
                break
            advance(w, query, np.int64(q.type[query]), hop, m.nodes, m.edges, m.cuts, s)
        for i in range(abs(reached)):
            m.node[m.reached[i]] = ABSENT
        if not fits:
            return done
        for place in range(places):
            early, late = ends[place, 0], ends[place, 1]
            store(out.early, query * places + place, zero(s.state) if early == ABSENT else load(s.state, early))
            store(out.late, query * places + place, zero(s.state) if late == ABSENT else load(s.state, late))
        if record:
            _record(query, hops, m, trace, stored_nodes, stored_edges)
            stored_nodes, stored_edges = trace.cuts[query, hops + 1, 0], trace.cuts[query, hops + 1, 1]
    return len(share)
