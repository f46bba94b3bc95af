"""The best answers to queries. Equal scores are ordered by id, so that a longer list begins with the shorter one."""

import numpy as np
import polars as pl
from torch import Tensor

from pathe.graph.graph import Graph, directed
from pathe.graph.numbering import TRIPLE
from pathe.prediction.predictor import Predictor


def best_columns(scores: Tensor, top: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(row, column, score) of each row's `top` finite scores, unordered. Of tied columns, the first are taken."""
    values, columns = scores.topk(min(top + 1, scores.shape[1]))
    if values.shape[1] > top:
        tied = (values[:, top] == values[:, top - 1]).nonzero()[:, 0]
        level, block = values[tied, top, None], scores[tied]
        above, equal = block > level, block == level
        taken = above | (equal & (equal.cumsum(1) <= top - above.sum(1, keepdim=True)))
        columns = columns[:, :top]
        columns[tied] = taken.nonzero()[:, 1].view(-1, top)
        values = scores.gather(1, columns)
    finite = values.isfinite()
    return finite.nonzero()[:, 0].cpu().numpy(), columns[finite].cpu().numpy(), values[finite].double().cpu().numpy()


def as_triples(edges: np.ndarray, graph: Graph) -> np.ndarray:
    """[n, 3] directed edges as the triples that they state."""
    back = edges[:, 1:2] >= graph.num_relations
    return np.where(back, edges[:, ::-1] - np.array([0, graph.num_relations, 0]), edges)


def as_edges(triples: np.ndarray, backward: np.ndarray, graph: Graph) -> np.ndarray:
    """[n, 3] triples as directed edges, which start at the tail where `backward` is set."""
    return directed(triples, graph.num_relations)[np.arange(len(triples)) + len(triples) * backward]


def triple_rows(triples: np.ndarray, **columns: np.ndarray) -> pl.DataFrame:
    """[n, 3] triples as a frame of ids, with further columns."""
    return pl.DataFrame({**dict(zip(TRIPLE, triples.T.astype(np.int32), strict=True)), **columns})


def best_entities(
    predictor: Predictor, queries: np.ndarray, top: int, candidates: np.ndarray | None, include_known: bool
) -> pl.DataFrame:
    """Rows (head, relation, tail, score, query, rank) for one batch of [Q, 2] queries (anchor, type)."""
    owners, answers, scores = best_columns(predictor.shares(queries, candidates), top)
    edges = np.column_stack([queries[owners], answers if candidates is None else candidates[answers]])
    if include_known:
        stated = np.column_stack(predictor.graph.answers(*queries.T))
        if candidates is not None:
            stated = stated[np.isin(stated[:, 1], candidates)]
        known = np.column_stack([queries[stated[:, 0]], stated[:, 1]])
        owners, edges = np.append(owners, stated[:, 0]), np.concatenate([edges, known])
        scores = np.append(scores, predictor.named(known, candidates)[0])
    return _ranked(as_triples(edges, predictor.graph), scores, owners, top)


def best_relations(
    predictor: Predictor, pairs: np.ndarray, top: int, candidates: np.ndarray | None, include_known: bool
) -> pl.DataFrame:
    """The same rows for [Q, 2] pairs (head, tail)."""
    relations = np.arange(predictor.graph.num_relations) if candidates is None else candidates
    scores = predictor.between(pairs, relations, include_known)
    owners, columns = np.isfinite(scores).nonzero()
    triples = np.column_stack([pairs[owners, 0], relations[columns], pairs[owners, 1]])
    return _ranked(triples, scores[owners, columns], owners, top)


def _ranked(triples: np.ndarray, scores: np.ndarray, owners: np.ndarray, top: int) -> pl.DataFrame:
    order = np.lexsort((*triples.T, -scores, owners))
    ranks = np.arange(1, len(order) + 1) - np.searchsorted(owners[order], owners[order])
    order, ranks = order[ranks <= top], ranks[ranks <= top]
    return triple_rows(triples[order], score=scores[order], rank=ranks, query=owners[order])
