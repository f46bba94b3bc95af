"""Choose by an estimate, where scoring every answer by a query of its own would take too long."""

from dataclasses import replace

import numpy as np

from pathe.graph.graph import Graph, inverse
from pathe.prediction.rows import as_triples
from pathe.prediction.scoring import Scoring

FOLDS = 8
FEWEST_FINALISTS = 32
"""Of each fold."""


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


def _without(scoring: Scoring, edges: np.ndarray) -> Graph:
    """The graph less the [n, 3] stated edges, and less what is hidden with them."""
    graph = scoring.graph
    # Asked from the answer's end, since the links of a pair are found among the bundles of its first entity.
    reverse = np.column_stack([edges[:, 2], inverse(edges[:, 1], graph.num_relations), edges[:, 0]])
    owners, types = scoring.hiding.edges(graph, reverse)
    hidden = as_triples(np.column_stack([reverse[owners, 0], types, reverse[owners, 2]]), graph)
    gone = Graph(graph.entities, graph.relations, hidden).contains(graph.triples)
    return replace(graph, triples=graph.triples[~gone])
