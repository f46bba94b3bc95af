"""Filtered, realistic ranks from any model's scores.

rank = 1 + (rivals that score higher) + ½ · (rivals that tie). The model is shown queries (anchor, type), or pairs
(head, tail), and nothing else: the answers, and the triples that filter their rivals, stay here. Several processes
take turns at the blocks of queries, and add up their results.
"""

from collections.abc import Callable

import numpy as np
import torch

from pathe import processes
from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.kernels.ranks import rivals_ahead
from pathe.models.protocol import Scorer

SCORES_AT_ONCE = 1 << 22
NEGATIVES = 50
MOST_NEGATIVES = 500
EVALUATION_SEEDS = range(5)
TIES = ("realistic", "last")


class NotANumberError(PatheError):
    def __init__(self) -> None:
        super().__init__("the model gave a score that is not a number (NaN), so nothing can be ranked")


def with_facts(graph: Graph, *triples: np.ndarray) -> Graph:
    """The graph and more [n, 3] triples, as the filter of a ranking."""
    more = np.concatenate(triples)
    more = np.unique(more[~graph.contains(more)], axis=0)
    facts = np.concatenate([graph.triples, more])
    keys = (facts[:, 0].astype(np.int64) * graph.num_relations + facts[:, 1]) * graph.num_entities + facts[:, 2]
    return Graph(graph.entities, graph.relations, facts[np.argsort(keys, kind="stable")])


@torch.no_grad()
def rank(
    scorer: Scorer,
    edges: np.ndarray,
    facts: Graph,
    *,
    num_seen: int | None = None,
    candidates: np.ndarray | None = None,
    negatives: np.ndarray | None = None,
    ties: str = "realistic",
    update: Callable[[float, str], None] = lambda done, note: None,
) -> dict[str, np.ndarray]:
    """The rank of each answer among the entities that are no true answer, for each protocol.

    edges: [Q, 3] (anchor, type, answer). facts: every true triple, `edges` included.
    num_seen: the entities below it occur in the context graph; by default all do.
    candidates: the sorted ids to rank among, the answers included.
    negatives: [Q, seeds, n] rivals from `draw_negatives`.
    Returns `all` and `seen` as [Q], and given negatives `sampled` as [Q, seeds]. A query that names an entity from
    outside the context graph has NaN under the last two.
    """
    if not facts.contains(edges).all():
        raise ValueError("the filter must hold the triples that are ranked")
    num_seen = facts.num_entities if num_seen is None else num_seen
    ranked = np.arange(facts.num_entities) if candidates is None else candidates
    columns = np.full(facts.num_entities, -1)
    columns[ranked] = np.arange(len(ranked))
    if (columns[edges[:, 2]] < 0).any():
        raise ValueError("the candidates must hold the answers that are ranked")
    cut = int(np.searchsorted(ranked, num_seen))

    keys = edges[:, 1].astype(np.int64) * facts.num_entities + edges[:, 0]
    order = np.argsort(keys, kind="stable")
    _, firsts, rows = np.unique(keys[order], return_index=True, return_inverse=True)
    queries, bounds = edges[order[firsts], :2], np.append(firsts, len(edges))

    ahead = np.zeros((len(edges), 2))
    sampled = np.zeros((len(edges), len(EVALUATION_SEEDS)))
    size = min(max(SCORES_AT_ONCE // facts.num_entities, 8), 1024)
    for start in processes.share(range(0, len(queries), size)):
        block = queries[start : start + size]
        span = slice(bounds[start], bounds[start + len(block)])
        these, their_rows = order[span], rows[span] - start
        scores = scorer.scores(block, candidates).cpu().numpy()
        if scores.shape != (len(block), facts.num_entities):
            raise ValueError(f"expected {len(block)} × {facts.num_entities} scores, got {scores.shape}")
        if candidates is not None:
            scores = scores.take(candidates, axis=1)
        owners, known = facts.answers(*block.T)
        known = columns[known]
        starts = np.searchsorted(owners[known >= 0], np.arange(len(block) + 1))
        answers = columns[edges[these, 2]]
        ahead[these] = rivals_ahead(scores, cut, their_rows, answers, starts, known[known >= 0], ties == "last")
        if np.isnan(ahead[these]).any():
            break
        if negatives is not None:
            rivals = scores[their_rows[:, None, None], columns[negatives[these]]]
            bars = scores[their_rows, answers][:, None, None]
            beaten_by = (rivals > bars) + (rivals == bars) * (1 if ties == "last" else 0.5)
            sampled[these] = (beaten_by * (negatives[these] >= 0)).sum(2)
        update(span.stop / len(edges), f"{span.stop:,} queries")

    if np.isnan(processes.all_reduce_sum(ahead)).any():
        raise NotANumberError
    seen = (edges[:, 0] < num_seen) & (edges[:, 2] < num_seen)
    ranks = {"all": 1 + ahead.sum(1), "seen": np.where(seen, 1 + ahead[:, 0], np.nan)}
    if negatives is not None:
        ranks["sampled"] = np.where(seen[:, None], 1 + processes.all_reduce_sum(sampled), np.nan)
    return ranks


@torch.no_grad()
def rank_relations(
    scorer: Scorer,
    triples: np.ndarray,
    facts: Graph,
    *,
    num_seen: int | None = None,
    ties: str = "realistic",
    update: Callable[[float, str], None] = lambda done, note: None,
) -> dict[str, np.ndarray]:
    """As `rank`, for the relation of each of the [Q, 3] triples, among those that do not join its head to its tail."""
    if not facts.contains(triples).all():
        raise ValueError("the filter must hold the triples that are ranked")
    count, ranks = facts.num_relations, np.zeros(len(triples))
    size = min(max(SCORES_AT_ONCE // count, 8), 1024)
    for start in processes.share(range(0, len(triples), size)):
        block = triples[start : start + size]
        scores = scorer.relation_scores(block[:, ::2]).cpu().numpy()
        if scores.shape != (len(block), count):
            raise ValueError(f"expected {len(block)} × {count} scores, got {scores.shape}")
        owners, known = facts.links(block[:, 0], block[:, 2])
        rows, forward = np.arange(len(block) + 1), known < count
        answers, starts = block[:, 1].astype(np.int64), np.searchsorted(owners[forward], rows)
        ahead = rivals_ahead(scores, count, rows[:-1], answers, starts, known[forward].astype(np.int64), ties == "last")
        ranks[start : start + size] = 1 + ahead[:, 0]
        update((start + len(block)) / len(triples), f"{start + len(block):,} queries")
    if np.isnan(processes.all_reduce_sum(ranks)).any():
        raise NotANumberError
    seen = triples[:, ::2].max(1) < (facts.num_entities if num_seen is None else num_seen)
    return {"all": ranks, "seen": np.where(seen, ranks, np.nan)}


def draw_negatives(
    edges: np.ndarray, facts: Graph, pool: np.ndarray, stream: int, count: int = NEGATIVES
) -> np.ndarray:
    """[Q, seeds, count] entities of the sorted `pool` that answer no query, without replacement; -1 where it runs out.

    The generator (seed, stream) goes through the edges in order, as in the PathE article.
    """
    negatives = np.full((len(edges), len(EVALUATION_SEEDS), count), -1, np.int32)
    generators = [np.random.default_rng((seed, stream)) for seed in EVALUATION_SEEDS]
    places = np.full(facts.num_entities, -1)
    places[pool] = np.arange(len(pool))
    for edge, drawn in zip(edges, negatives, strict=True):
        taken = places[facts.answers(edge[:1], edge[1:2])[1]]
        taken = taken[taken >= 0]
        free, free_before = len(pool) - len(taken), taken - np.arange(len(taken))
        for generator, row in zip(generators, drawn, strict=True):
            picks = generator.choice(free, min(free, count), replace=False)
            row[: len(picks)] = pool[picks + np.searchsorted(free_before, picks, "right")]
    return negatives


def standard_error(values: np.ndarray, pairs: np.ndarray) -> float | None:
    """Of the mean of [Q] values, if there are two of the [Q] pairs or more. The values of one pair vary together."""
    _, owners = np.unique(pairs, return_inverse=True)
    if (count := owners.max(initial=0) + 1) < 2:
        return None
    deviations = np.bincount(owners, values - values.mean())
    return float(np.sqrt(np.square(deviations).sum() * count / (count - 1)) / len(values))


def metrics(ranks: np.ndarray, pairs: np.ndarray | None = None) -> dict[str, float | None]:
    """MRR and Hits@k over the queries that have a rank, and over evaluation seeds. Without any, they are None.

    pairs: [Q], a number for each query's two entities. With them comes `mrr_error`, the MRR's standard error.
    """
    ranked = ~np.isnan(ranks if ranks.ndim == 1 else ranks[:, 0])
    ranks = ranks[ranked]

    def mean(values: np.ndarray) -> float | None:
        return float(values.mean()) if len(values) else None

    found = {"mrr": mean(1 / ranks)}
    if pairs is not None:
        found["mrr_error"] = standard_error(1 / ranks if ranks.ndim == 1 else (1 / ranks).mean(1), pairs[ranked])
    return found | {f"hits{k}": mean(ranks <= k) for k in (1, 3, 10)} | {"queries": len(ranks)}
