"""Choose by an estimate, where scoring every answer by a query of its own would take too long."""

from dataclasses import replace

import numpy as np

from pathe.graph.graph import Graph, inverse
from pathe.prediction.rows import as_triples
from pathe.prediction.scoring import Scoring

FOLDS = 8
FEWEST_FINALISTS = 32
"""Of each fold."""
MOST_RELATIONS = 1000
"""Up to so many relations between a pair are all scored."""
LIKELY_RELATIONS = 100
"""Of more, so many are."""


def stated_finalists(
    scoring: Scoring, queries: np.ndarray, top: int, candidates: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """(query number, answer) of the stated answers that may be among the `top` of the [Q, 2] queries (anchor, type).

    A stated answer is scored with its fact hidden, which is a query for each. So where they are many, they are dealt
    into folds. With one fold taken out of the graph, a single open query ranks all of it, and its best go on.
    """
    graph, size = scoring.graph, max(FEWEST_FINALISTS, top)
    anchors, types = queries.T
    if candidates is None:
        owners, answers = graph.answers(anchors, types)
    else:
        owners, places = graph.answers_among(anchors, types, candidates)
        answers = candidates[places]
    crowded = np.bincount(owners, minlength=len(queries)) > 2 * FOLDS * size
    kept = ~crowded[owners]
    hubs, contested = np.flatnonzero(crowded), np.flatnonzero(~kept)
    for fold in range(FOLDS if len(hubs) else 0):
        held = contested[fold::FOLDS]
        edges = np.column_stack([queries[owners[held]], answers[held]])
        rest = replace(scoring, graph=_without(scoring, edges))
        for hub, logits in zip(hubs, rest.logits(queries[hubs]).cpu().numpy(), strict=True):
            members = held[owners[held] == hub]
            kept[members[np.argsort(-logits[answers[members]], kind="stable")[:size]]] = True
    return owners[kept], answers[kept]


def likely_relations(graph: Graph, pairs: np.ndarray, relations: np.ndarray, top: int) -> np.ndarray:
    """bool [Q, C]: which of the C relations are worth their two queries, for each of the [Q, 2] pairs (head, tail).

    They are those that entities like the head most often start, and that entities like the tail most often end.
    """
    size = max(LIKELY_RELATIONS, top)
    if len(relations) <= max(MOST_RELATIONS, size):
        return np.ones((len(pairs), len(relations)), bool)
    has_type = (graph.counts > 0).astype(np.float32)
    holders = has_type.sum(axis=0)

    def chances(entity: int) -> np.ndarray:
        """[2R]: Σ P(an entity has this edge type | it has y), over the entity's own types y. Frequency breaks ties."""
        alike = has_type @ (has_type[[entity]].toarray()[0] / np.maximum(holders, 1))
        return alike @ has_type + 1e-3 * holders / graph.num_entities

    likely = np.zeros((len(pairs), len(relations)), bool)
    for row, (head, tail) in enumerate(pairs):
        fits = chances(head)[relations] * chances(tail)[relations + graph.num_relations]
        likely[row, np.argsort(-fits, kind="stable")[:size]] = True
    return likely


def _without(scoring: Scoring, edges: np.ndarray) -> Graph:
    """The graph less the [n, 3] stated edges, and less what is hidden with them."""
    graph = scoring.graph
    # Asked from the answer's end, since the links of a pair are found among the bundles of its first entity.
    reverse = np.column_stack([edges[:, 2], inverse(edges[:, 1], graph.num_relations), edges[:, 0]])
    owners, types = scoring.hiding.edges(graph, reverse)
    hidden = as_triples(np.column_stack([reverse[owners, 0], types, reverse[owners, 2]]), graph)
    gone = Graph(graph.entities, graph.relations, hidden).contains(graph.triples)
    return replace(graph, triples=graph.triples[~gone])
