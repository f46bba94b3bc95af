"""How well confidences match the share of held-out facts among a model's top suggestions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from pathe.evaluation.ranking import SCORES_AT_ONCE
from pathe.graph.graph import Graph
from pathe.models.confidence import Confidence
from pathe.models.protocol import Scorer

QUERIES = 5000
TOP = 3
BINS = 5


def batches(count: int, graph: Graph) -> Iterator[slice]:
    """Cut `count` queries into batches whose scores fit in bounded memory."""
    size = int(np.clip(SCORES_AT_ONCE // graph.num_entities, 1, 1024))
    return (slice(start, start + size) for start in range(0, count, size))


def stated_queries(graph: Graph, relations: np.ndarray) -> np.ndarray:
    """[Q, 2]: every query (anchor, type) of some relations that the graph has an answer to."""
    bundles = graph.counts.tocoo()
    return np.column_stack([bundles.row, bundles.col])[np.isin(bundles.col % graph.num_relations, relations)]


def never_suggested(graph: Graph, queries: np.ndarray) -> np.ndarray:
    """[2, n] (query number, entity): the stated answers, and the anchor itself in a relation that has no loop."""
    heads, relations, tails = graph.triples.T
    with_loops = graph.derived("relations with loops", lambda: np.unique(relations[heads == tails]))
    loopless = np.flatnonzero(~np.isin(queries[:, 1] % graph.num_relations, with_loops))
    return np.concatenate([graph.answers(*queries.T), (loopless, queries[loopless, 0])], axis=1)


def fact_weight(graph: Graph, held_out: np.ndarray) -> float:
    """The stated facts that each of [n, 3] held-out ones stands for. Relations with none held out do not count."""
    return max(1, int(np.isin(graph.triples[:, 1], held_out[:, 1]).sum())) / len(held_out)


@torch.no_grad()
def suggestions(confidence: Confidence, scorer: Scorer, queries: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
    """The [n, 3] edges of up to `top` best new answers to each of [Q, 2] queries, and their [n] confidences."""
    graph, edges, values = confidence.graph, [np.empty((0, 3), int)], [np.empty(0)]
    for batch in batches(len(queries), graph):
        asked = queries[batch]
        scores = scorer.scores(asked).cpu()
        rows, barred = torch.from_numpy(never_suggested(graph, asked))
        best = scores.index_put((rows, barred), scores.new_tensor(-torch.inf)).topk(min(top, graph.num_entities))
        new = best.values.isfinite().numpy()
        owners, answers = new.nonzero()[0], best.indices.numpy()[new]
        edges.append(np.column_stack([asked[owners], answers]))
        values.append(confidence.of_answers(asked, scores, owners, answers))
    return np.concatenate(edges), np.concatenate(values)


def calibration(
    confidence: Confidence, scorer: Scorer, held_out: np.ndarray, facts: Graph, queries: np.ndarray | None = None
) -> dict[str, Any]:
    """The calibration error and its bins, on the TOP new answers to some queries.

    held_out: [n ≥ 1, 3] distinct triples. facts: every true triple; a suggestion from another split is passed over.
    queries: [Q, 2]; by default a sample of those that the graph has an answer to, of the held-out relations.
    """
    graph = confidence.graph
    if queries is None:
        queries = np.random.default_rng(0).permutation(stated_queries(graph, np.unique(held_out[:, 1])))[:QUERIES]
    suggested, values = suggestions(confidence, scorer, queries, TOP)
    found = Graph(graph.entities, graph.relations, np.unique(held_out, axis=0)).contains(suggested)
    counted = found | ~facts.contains(suggested)
    report = reliability(values[counted], found[counted], fact_weight(graph, held_out))
    return {
        "error": report["error"],
        "queries": len(queries),
        "suggestions": int(counted.sum()),
        "bins": report["bins"],
    }


def reliability(confidences: np.ndarray, found: np.ndarray, weight: float) -> dict[str, Any]:
    """Bins of [n] confidences, where those `found` to be held-out facts weigh `weight` and the others 1.

    The error is the weighted mean, over the bins, of the distance between the confidence and the share of facts.
    """
    weights = np.where(found, weight, 1.0)
    places = np.minimum((confidences * BINS).astype(int), BINS - 1)
    bins, error = {}, 0.0
    for place in np.unique(places).tolist():
        inside = places == place
        stated, share = (float(np.average(v[inside], weights=weights[inside])) for v in (confidences, found))
        error += abs(stated - share) * float(weights[inside].sum() / weights.sum())
        bins[f"{place / BINS:.1f}-{(place + 1) / BINS:.1f}"] = {
            "suggestions": int(inside.sum()),
            "held_out": int(found[inside].sum()),
            "confidence": stated,
            "weighted_share": share,
            "plain_share": float(found[inside].mean()),
        }
    return {"error": error if bins else None, "bins": bins}
