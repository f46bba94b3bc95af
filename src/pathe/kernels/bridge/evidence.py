"""What three families of rules say of a query's candidates t, over the edges that the query (h, q) may see.

paths     r₁(h, z) ∧ r₂(z, t) ⇒ q(h, t), with the confidence that mining found
anchors   r(h, c) ⇒ q(h, t): of the other entities with an r-edge to c and any answer, the share that have the answer t
answers   r(t, c) ⇒ q(h, t): of the entities with an r-edge to c, the share that are answers of h

Each family gives the largest and the sum of its confidences. Paths also give a flow: Σ recall / (the size of the first
bundle · the size of the second). Every limit is on a size, so no score depends on how entities are numbered.
"""

from typing import NamedTuple

import numpy as np

from pathe.kernels.bridge.frontier import visible_part
from pathe.kernels.bridge.hops import inline, inverse_type, lean
from pathe.kernels.bridge.layout import ABSENT, Edges, Queries
from pathe.kernels.bridge.rules import Rules, first_from
from pathe.kernels.threads import in_lanes, kernel

PATHS, ANCHORS, ANSWERS, FLOW, RULE_SCORES = 0, 2, 4, 6, 7
"""The first column of each family, that of the flow, and the number of columns."""
LARGEST_FIRST, LARGEST_SECOND = 512, 4096
"""A weak path rule is applied through bundles of at most these sizes, in its first and its second step."""
WEAKEST, STRONG = 2e-4, 0.05
"""Confidences. A weaker rule is not applied. A strong one has few paths for each fact, so it needs no limit."""
BUDGET = 6000
"""About how many look-alikes one query reads, of its anchor or of its answers."""
_PRIOR = np.float32(2)
"""Cases that are added to every share's denominator."""


class Tally(NamedTuple):
    """One query's scores. Place 0 stands for every entity that has none."""

    place: np.ndarray  # int32 [N]
    entity: np.ndarray  # int32 [N + 1] at each place; entity[0] counts the places in use
    scores: np.ndarray  # float32 [N + 1, RULE_SCORES]
    rule_of: np.ndarray  # int64 [Y] the rule of each second step, or ABSENT
    cases: np.ndarray  # int32 [N or bundles] zero between uses
    counted: np.ndarray  # int32, twice as long: where `cases` is not zero; from the end, those bundles' sources


def rule_scores(graph: Edges, queries: Queries, rules: Rules, answer_edges: int, candidates: np.ndarray) -> np.ndarray:
    """float32 [Q, 1 + K, RULE_SCORES] for [Q, K] candidates, after the largest of each over all unstated answers."""
    out = np.empty((len(candidates), 1 + candidates.shape[1], RULE_SCORES), np.float32)

    def work(lane: int, lanes: int) -> None:
        entities, most = len(graph.row), max(len(graph.row), len(graph.bundle_type)) + 1
        tally = Tally(
            place=np.zeros(entities, np.int32),
            entity=np.empty(entities + 1, np.int32),
            scores=np.empty((entities + 1, RULE_SCORES), np.float32),
            rule_of=np.full(queries.hidden.shape[1], ABSENT, np.int64),
            cases=np.zeros(most, np.int32),
            counted=np.empty(2 * most, np.int32),
        )
        _apply(lane, lanes, graph, queries, rules, answer_edges, candidates, tally, out)

    in_lanes(work, len(candidates))
    return out


@inline
def _note(tally: Tally, entity: int, family: int, confidence: float) -> None:
    if not tally.place[entity]:
        tally.place[entity], tally.entity[tally.entity[0]] = tally.entity[0], entity
        for column in range(RULE_SCORES):
            tally.scores[tally.entity[0], column] = 0
        tally.entity[0] += 1
    place = np.uint32(tally.place[entity])
    tally.scores[place, family] = max(tally.scores[place, family], confidence)
    tally.scores[place, family + 1] += confidence


@inline
def _count(tally: Tally, key: int, distinct: int) -> int:
    tally.counted[distinct] = key
    tally.cases[key] += 1
    return distinct + (tally.cases[key] == 1)


@inline
def _bundle(graph: Edges, entity: int, edge_type: int) -> int:
    stop = np.int64(graph.first_bundle[entity + 1])
    bundle = first_from(graph.bundle_type, np.int64(graph.first_bundle[entity]), stop, edge_type)
    return bundle if bundle < stop and graph.bundle_type[bundle] == edge_type else ABSENT


@inline
def _edges(graph: Edges, bundle: int) -> slice:
    return slice(graph.bundle_start[bundle], graph.bundle_start[bundle + 1])


@inline
def _degree(graph: Edges, entity: int) -> int:
    return graph.bundle_start[graph.first_bundle[entity + 1]] - graph.bundle_start[graph.first_bundle[entity]]


@lean
def _by_paths(graph: Edges, q: Queries, query: int, rules: Rules, tally: Tally) -> None:
    anchor, types, rule_of = q.anchor[query], q.hidden.shape[1], tally.rule_of
    high, stop = rules.span[query, 0], rules.span[query, 1]
    for first in range(graph.first_bundle[anchor], graph.first_bundle[anchor + 1]):
        first_size, first_end, first_cold = visible_part(graph, q, query, anchor, first)
        base = np.int64(graph.bundle_type[first]) * types
        low = first_from(rules.key, high, stop, base)
        high = first_from(rules.key, low, stop, base + types)
        weakest, usable = WEAKEST if first_size <= LARGEST_FIRST else STRONG, False
        for rule in range(low, high if first_size else low):
            if rules.confidence[rule] >= weakest:
                rule_of[rules.key[rule] - base], usable = rule, True
        if not usable:
            continue
        for middle in graph.target[_edges(graph, first)]:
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
                for target in graph.target[_edges(graph, second)]:
                    if (target != other_end) & (target != cold) & (target != middle) & (target != anchor):
                        _note(tally, target, PATHS, confidence)
                        tally.scores[np.uint32(tally.place[target]), FLOW] += flow
        for rule in range(low, high):
            rule_of[rules.key[rule] - base] = ABSENT


@lean
def _by_anchors(graph: Edges, q: Queries, query: int, tally: Tally) -> None:
    anchor, asked, types, degree = q.anchor[query], np.int64(q.type[query]), q.hidden.shape[1], 0
    for first in range(graph.first_bundle[anchor], graph.first_bundle[anchor + 1]):
        degree += visible_part(graph, q, query, anchor, first)[0]
    share = BUDGET // max(degree, 1)
    for first in range(graph.first_bundle[anchor], graph.first_bundle[anchor + 1] if share > 1 else 0):
        first_size, first_end, first_cold = visible_part(graph, q, query, anchor, first)
        back = inverse_type(np.int64(graph.bundle_type[first]), types)
        for constant in graph.target[_edges(graph, first)]:
            if (first_size == 0) | (constant == first_end) | (constant == first_cold):
                continue
            second = _bundle(graph, constant, back)
            size, second_end, second_cold = visible_part(graph, q, query, constant, second)
            if not 1 < size <= share:
                continue
            cases, distinct = np.float32(0), np.int64(0)
            for other in graph.target[_edges(graph, second)]:
                third = _bundle(graph, other, asked)
                if (third == ABSENT) | (other == anchor) | (other == second_end) | (other == second_cold):
                    continue
                answers, other_end, cold = visible_part(graph, q, query, other, third)
                if 0 < answers * size <= 16 * share:
                    cases += np.float32(1)
                    for target in graph.target[_edges(graph, third)]:
                        if (target != other_end) & (target != cold) & (target != constant):
                            distinct = _count(tally, target, distinct)
            for target in tally.counted[:distinct]:
                _note(tally, target, ANCHORS, np.float32(tally.cases[target]) / (cases + _PRIOR))
                tally.cases[target] = 0


@lean
def _by_answers(graph: Edges, q: Queries, query: int, stated: int, answer_edges: int, tally: Tally) -> None:
    anchor, types, edges, distinct = q.anchor[query], q.hidden.shape[1], 0, np.int64(0)
    answers, hidden, first_cold = visible_part(graph, q, query, anchor, stated)
    for answer in graph.target[_edges(graph, stated)]:
        edges += _degree(graph, answer) * (answer != hidden)
    if not answers or edges > answer_edges:
        return
    for answer in graph.target[_edges(graph, stated)]:
        if (answer == hidden) | (answer == first_cold):
            continue
        for second in range(graph.first_bundle[answer], graph.first_bundle[answer + 1]):
            size, other_end, cold = visible_part(graph, q, query, answer, second)
            back = inverse_type(np.int64(graph.bundle_type[second]), types)
            for constant in graph.target[_edges(graph, second)]:
                if (size > 0) & (constant != other_end) & (constant != cold) & (constant != anchor):
                    tally.counted[len(tally.counted) - 1 - distinct] = constant
                    distinct = _count(tally, _bundle(graph, constant, back), distinct)
    for i in range(distinct):
        third, constant = tally.counted[i], tally.counted[len(tally.counted) - 1 - i]
        size, other_end, cold = visible_part(graph, q, query, constant, third)
        cases, tally.cases[third] = tally.cases[third], 0
        # A large bundle is read only if many answers are in it.
        if size * edges <= 8 * max(BUDGET, edges) * cases:
            confidence = np.float32(cases) / (np.float32(size) + _PRIOR)
            for target in graph.target[_edges(graph, third)]:
                if (target != other_end) & (target != cold):
                    _note(tally, target, ANSWERS, confidence)


@kernel
def _apply(
    lane: int,
    lanes: int,
    graph: Edges,
    q: Queries,
    rules: Rules,
    answer_edges: int,
    candidates: np.ndarray,
    tally: Tally,
    out: np.ndarray,
) -> None:
    for query in range(lane, len(candidates), lanes):
        tally.entity[0] = 1
        stated = _bundle(graph, q.anchor[query], np.int64(q.type[query]))
        _by_paths(graph, q, query, rules, tally)
        _by_anchors(graph, q, query, tally)
        if stated != ABSENT:
            _by_answers(graph, q, query, stated, answer_edges, tally)
        for column in range(RULE_SCORES):
            tally.scores[0, column] = out[query, 0, column] = 0
        for i, entity in enumerate(candidates[query]):
            for column in range(RULE_SCORES):
                out[query, 1 + i, column] = tally.scores[0 if entity == ABSENT else tally.place[entity], column]

        if stated != ABSENT:
            for entity in graph.target[_edges(graph, stated)]:
                if entity != q.answer[query]:
                    tally.place[entity] = 0
        for entity in tally.entity[1 : tally.entity[0]]:
            for column in range(RULE_SCORES):
                out[query, 0, column] = max(out[query, 0, column], tally.scores[tally.place[entity], column])
            tally.place[entity] = 0
