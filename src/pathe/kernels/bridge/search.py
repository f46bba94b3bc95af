"""One query from start to end: push from the strongest senders, choose the shortlist, pull its last hop.

A query runs on one thread, so its states stay in cache and it cannot depend on another query.
"""

import numpy as np

from pathe.kernels.bridge.frontier import Marks, context_row, push, threshold, visible_part
from pathe.kernels.bridge.hops import States, advance, begin, inverse_type, lean
from pathe.kernels.bridge.layout import ABSENT, Coarse, Edges, Limits, Pool, Queries, Shortlist, Trace, Weights
from pathe.kernels.vectors import load, store, total, zero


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
    graph: Edges, q: Queries, query: int, pool: Pool, coarse: Coarse, reached: int, s: States, m: Marks, out: Shortlist
) -> None:
    """Fill the query's shortlist."""
    context_weight, state_weight = load(coarse.context_weight, query), load(coarse.state_weight, query)
    slope, step = coarse.popularity_weight[query], coarse.popularity_step[query]
    sharpness, shift, cycle = np.float32(pool.sharpness), pool.shift[query], len(pool.noise) - 1
    count = 0
    for i in range(reached + len(pool.sample)):
        if i < reached:
            entity, log_weight = m.reached[i], np.float32(0)
            if m.barred[entity] or not pool.allowed[entity]:
                continue
            terms = state_weight * load(s.state, m.node[entity])
        else:
            entity, log_weight = pool.sample[i - reached], pool.log_weight[i - reached]
            if m.barred[entity] | (m.node[entity] != ABSENT):
                continue
            terms = zero(s.state)
        row = context_row(graph, q, query, entity)
        popularity = m.popularity[row]
        score = total(terms + context_weight * load(coarse.context, row))
        score = score + slope * popularity + step * np.float32(popularity > 0)
        if coarse.affinity.shape[1]:
            score += coarse.affinity[query, row]
        if out.coarse.shape[1]:
            out.coarse[query, entity] = score
        m.listed[count], m.log_weight[count] = entity, log_weight
        m.key[count] = sharpness * (score + log_weight) + pool.noise[(entity + shift) & cycle]
        count += 1
    places = out.entity.shape[1]
    cutoff = threshold(m.key, count, places - 1)
    for place in range(places):
        out.entity[query, place], out.log_weight[query, place] = ABSENT, 0
    out.entity[query, 0] = q.answer[query]
    place = 1
    for i in range(count):
        if m.key[i] > cutoff and place < places:
            margin = m.key[i] - pool.noise[(m.listed[i] + shift) & cycle] - cutoff
            out.entity[query, place], out.log_weight[query, place] = m.listed[i], m.log_weight[i] - min(margin, 0)
            place += 1
    for place in range(places):
        entity = out.entity[query, place]
        row = 0 if entity == ABSENT else context_row(graph, q, query, entity)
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
            edge_type, start, stop = (
                graph.bundle_type[bundle],
                graph.bundle_start[bundle],
                graph.bundle_start[bundle + 1],
            )
            size, other_end, cold = visible_part(graph, q, query, target, bundle)
            if not 0 < size <= limits.fanin:
                continue
            if nodes == len(m.nodes) or edges + stop - start > len(m.edges):
                return False
            edge_type = inverse_type(edge_type, q.hidden.shape[1])
            for edge in range(start, stop):
                source = graph.target[edge]
                m.edges[edges, 0], m.edges[edges, 1], m.edges[edges, 2] = m.node[source], edge_type, nodes
                edges += (m.node[source] != ABSENT) & (source != other_end) & (source != cold)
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
    coarse: Coarse,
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
                reached = push(graph, q, query, limits, w, coarse.state_weight, hop, reached, s, m)
                fits = reached > 0
            else:
                _mark(graph, q, query, pool, m, np.bool_(True))
                _choose(graph, q, query, pool, coarse, reached, s, m, out)
                _mark(graph, q, query, pool, m, np.bool_(False))
                fits = _pull(graph, q, query, limits, m, out, ends)
            if not fits:
                break
            advance(w, q, query, hop, m.nodes, m.edges, m.cuts, s)
        for i in range(abs(reached)):
            m.node[m.reached[i]] = ABSENT
        if not fits:
            return done
        for place in range(places):
            before, after = ends[place, 0], ends[place, 1]
            store(out.state, query * places + place, zero(s.state) if before == ABSENT else load(s.state, before))
            store(out.final_state, query * places + place, zero(s.state) if after == ABSENT else load(s.state, after))
        if record:
            _record(query, hops, m, trace, stored_nodes, stored_edges)
            stored_nodes, stored_edges = trace.cuts[query, hops + 1, 0], trace.cuts[query, hops + 1, 1]
    return len(share)
