"""The best answers to queries. Equal scores are ordered by id, so that a longer list begins with the shorter one.

Answers are chosen and ordered by their scores among all entities. A list of candidates then divides all of a query's
shares by one number, so it cannot reorder them.
"""

import numpy as np
import torch
from torch import Tensor

from pathe.graph.numbering import NO_TRIPLES
from pathe.prediction.labels import OPEN
from pathe.prediction.preselection import likely_relations, stated_finalists
from pathe.prediction.rows import Rows, as_edges, as_triples, concat
from pathe.prediction.scoring import Scoring, triples_between

_NO_ROWS = Rows(
    NO_TRIPLES, {"score": np.empty(0), "rank": np.empty(0, int), "confidence": np.empty(0), "query": np.empty(0, int)}
)


def best_answers(
    scoring: Scoring, queries: np.ndarray, top: int, candidates: np.ndarray | None, include_known: bool
) -> Rows:
    """Rows of score, rank, confidence and query number, for one batch of [Q, 3] triples with one part OPEN each."""
    edges = as_edges(queries, queries[:, 0] == OPEN, scoring.graph)
    asks_relation = queries[:, 1] == OPEN
    found = [_NO_ROWS]
    for numbers, best, given in (
        (np.flatnonzero(asks_relation), _best_relations, edges[:, ::2]),
        (np.flatnonzero(~asks_relation), _best_entities, edges[:, :2]),
    ):
        if len(numbers):
            rows = best(scoring, given[numbers], top, candidates, include_known)
            found.append(rows.with_columns(query=numbers[rows["query"]]))
    rows = concat(found)
    return rows.take(np.argsort(rows["query"], kind="stable"))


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


def _best_entities(
    scoring: Scoring, queries: np.ndarray, top: int, candidates: np.ndarray | None, include_known: bool
) -> Rows:
    """For [Q, 2] queries (anchor, type)."""
    logits = scoring.logits(queries)
    shares = scoring.log_shares(queries, logits)
    if candidates is not None:
        shares = shares[:, torch.as_tensor(candidates, dtype=torch.int64)]
    owners, columns, scores = best_columns(shares, top)
    answers = columns if candidates is None else candidates[columns]
    confidences = np.full(len(owners), np.nan)
    if scoring.confidence and len(owners):
        confidences = scoring.confidence.of_answers(queries, logits, owners, answers)
    edges = np.column_stack([queries[owners], answers])
    rows = Rows(edges, {"score": scores, "confidence": confidences, "query": owners})
    if include_known:
        owners, answers = stated_finalists(scoring, queries, top, candidates)
        stated = scoring.answer_scores(np.column_stack([queries[owners], answers]))
        rows = concat([rows, stated.with_columns(query=owners)])
    rows = _ranked(Rows(as_triples(rows.triples, scoring.graph), rows.columns), top)
    return rows if candidates is None else _rescaled(rows, shares.double().logsumexp(1).cpu().numpy())


def _best_relations(
    scoring: Scoring, pairs: np.ndarray, top: int, candidates: np.ndarray | None, include_known: bool
) -> Rows:
    """For [Q, 2] pairs (head, tail): by the relation head if it was trained, and otherwise by the triples' scores."""
    relations = np.arange(scoring.graph.num_relations) if candidates is None else candidates
    triples = triples_between(pairs, relations)
    stated = scoring.graph.contains(triples.reshape(-1, 3)).reshape(triples.shape[:2])
    stray = (pairs[:, :1] == pairs[:, 1:]) & (scoring.loops[relations] == 0)
    listed = (include_known | ~stated) & ~stray
    if "relation" in scoring.tasks:
        shares = scoring.relation_shares(pairs, include_known)[:, relations]
        columns = {"score": shares[listed], "confidence": np.full(listed.sum(), np.nan), "query": listed.nonzero()[0]}
        rows = _ranked(Rows(triples[listed], columns), top)
        totals = np.logaddexp.reduce(np.where(stated | stray, -np.inf, shares), axis=1)
        return rows if candidates is None else _rescaled(rows, totals)
    listed &= stated | likely_relations(scoring.graph, pairs, relations, top)
    return _ranked(scoring.triple_scores(triples[listed]).with_columns(query=listed.nonzero()[0]), top)


def _ranked(rows: Rows, top: int) -> Rows:
    order = np.lexsort((*rows.triples.T, -rows["score"], rows["query"]))
    owners = rows["query"][order]
    ranks = np.arange(1, len(order) + 1) - np.searchsorted(owners, owners)
    return rows.take(order[ranks <= top]).with_columns(rank=ranks[ranks <= top])


def _rescaled(rows: Rows, totals: np.ndarray) -> Rows:
    """Divide by each query's [Q] log total over its new candidates, or by a stated answer's share if that is more."""
    np.maximum.at(totals, rows["query"], rows["score"])
    return rows.with_columns(score=rows["score"] - totals[rows["query"]])
