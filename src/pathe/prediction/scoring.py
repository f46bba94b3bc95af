"""The one definition of a score, by id.

An answer's score is the log of its softmax share among the entities that the graph does not state as answers. A stated
answer is scored with its fact hidden, as one more of them. The anchor has its share like any other, but is an answer
only in a relation that has loops. Shapes: Q queries, N entities, R relations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from pathe.errors import PatheError
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.models.checkpoint import Trained
from pathe.models.confidence import WIDTH, Confidence
from pathe.models.protocol import Scorer
from pathe.models.tasks import require_task
from pathe.prediction.rows import Rows

MOST_CELLS = 1 << 22
"""Scores held at once: queries times entities."""
MOST_QUERIES = 256

Excluded = Sequence[tuple[np.ndarray, np.ndarray]]
"""Pairs of arrays (query number, entity): further entities that have no share."""


@dataclass(frozen=True, eq=False)
class Scoring:
    trained: Trained
    graph: Graph
    """Numbered by the relations that the model serves."""

    @property
    def tasks(self) -> tuple[str, ...]:
        return self.trained.model.tasks

    @cached_property
    def scorer(self) -> Scorer:
        return self.trained.model.scorer(self.graph)

    @cached_property
    def hiding(self) -> Hiding:
        """What goes with a stated fact while it is scored."""
        return self.trained.hiding(self.graph)

    @cached_property
    def confidence(self) -> Confidence | None:
        calibrator = self.trained.calibrator
        return None if calibrator is None else Confidence(calibrator, self.graph, self.hiding)

    @cached_property
    def loops(self) -> np.ndarray:
        """[R]: the facts of each relation whose head is their tail."""
        heads, relations, tails = self.graph.triples.T
        return np.bincount(relations[heads == tails], minlength=self.graph.num_relations)

    def batches(self, count: int) -> Iterator[slice]:
        """Cut `count` queries into batches whose scores fit in bounded memory."""
        size = max(1, min(MOST_QUERIES, MOST_CELLS // self.graph.num_entities))
        return (slice(start, start + size) for start in range(0, count, size))

    def logits(self, queries: np.ndarray, *, quick: bool = False) -> Tensor:
        """[Q, N]: the model's raw scores for one batch of [Q, 2] open queries (anchor, type).

        quick: those that an evaluation ranks with, for a search whose finalists are scored again.
        """
        require_task(self.tasks, "link")
        return self.scorer.scores(queries) if quick else self.scorer.full_scores(queries)

    def log_shares(self, queries: np.ndarray, logits: Tensor, excluded: Excluded = ()) -> Tensor:
        """[Q, N] scores from the queries' `logits`; -inf for an entity that is no new answer."""
        shares = _log_softmax(self._unstated(logits, queries, excluded))
        shares[self.strays(queries)] = -torch.inf
        return shares

    def strays(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(query number, anchor) of the queries whose anchor cannot be their answer."""
        numbers = np.flatnonzero(self.loops[queries[:, 1] % self.graph.num_relations] == 0)
        return numbers, queries[numbers, 0].astype(np.int64)

    def answer_scores(self, edges: np.ndarray) -> Rows:
        """The score, rank and confidence of [n, 3] edges (anchor, type, answer) as answers. A tie counts half."""
        rows, stray = self._edge_scores(edges)
        confidences = np.full(len(edges), np.nan)
        if self.confidence and len(edges):
            confidences = self.confidence.one_way(edges, rows["evidence"]) * ~stray
        return rows.drop("evidence").with_columns(confidence=confidences)

    def triple_scores(self, triples: np.ndarray) -> Rows:
        """The same for [n, 3] triples. A score or a rank is the mean of asking for the tail and for the head."""
        rows, stray = self._edge_scores(directed(triples, self.graph.num_relations))
        confidences = np.full(len(triples), np.nan)
        if self.confidence and len(triples):
            confidences = self.confidence.both_ways(triples, *np.split(rows["evidence"], 2)) * ~stray[: len(triples)]
        means = {name: rows[name].reshape(2, -1).mean(0) for name in ("score", "rank")}
        return Rows(triples, means | {"confidence": confidences})

    def _edge_scores(self, edges: np.ndarray) -> tuple[Rows, np.ndarray]:
        """Rows of score, rank and evidence; and bool [n], the loops of relations that have no other."""
        require_task(self.tasks, "link")
        stated = self.graph.contains(edges)
        other_loops = self.loops[edges[:, 1] % self.graph.num_relations] - stated
        stray = (edges[:, 0] == edges[:, 2]) & (other_loops == 0)
        scores, ranks, evidence = np.empty(len(edges)), np.empty(len(edges)), np.zeros((len(edges), WIDTH))

        # A triple that is not stated hides nothing. It is read from its open query, which is asked once.
        new = np.flatnonzero(~stated & ~stray)
        queries, owners = np.unique(edges[new, :2], axis=0, return_inverse=True)
        for batch in self.batches(len(queries)):
            inside = (batch.start <= owners) & (owners < batch.stop)
            rows, places = new[inside], owners[inside] - batch.start
            logits = self.logits(queries[batch])
            scores[rows], ranks[rows] = self._read(self.log_shares(queries[batch], logits), places, edges[rows, 2])
            if self.confidence:
                evidence[rows] = self.confidence.open_evidence(queries[batch], logits, places, edges[rows, 2])

        hidden = np.flatnonzero(stated | stray)
        for batch in self.batches(len(hidden)):
            rows = hidden[batch]
            logits = self.scorer.scores_without(edges[rows], self.hiding)
            rivals = self._unstated(logits, edges[rows], [(np.arange(len(rows)), edges[rows, 2])])
            own = logits.gather(1, _column(edges[rows, 2], logits))
            if stray[rows].any():  # such a loop is no answer, so where it must have a score it comes last
                own = torch.where(_column(stray[rows], own) == 1, _lowest(rivals, own) - 1, own)
            scores[rows] = _log_share(own, rivals)
            rivals[self.strays(edges[rows])] = -torch.inf
            ranks[rows] = _ranks(own, rivals)
            if self.confidence:
                evidence[rows] = self.confidence.hidden_evidence(edges[rows], logits)
        return Rows(edges, {"score": scores, "rank": ranks, "evidence": evidence}), stray

    def _read(self, shares: Tensor, owners: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The score and the rank of answers[i] in the row owners[i] of [Q, N] log shares."""
        scores, ranks = np.empty((2, len(owners)))
        for batch in self.batches(len(owners)):
            rivals = shares[torch.as_tensor(owners[batch])]
            own = rivals.gather(1, _column(answers[batch], rivals))
            # The answer is among the rivals, and ties with itself.
            scores[batch], ranks[batch] = own[:, 0].cpu().numpy(), _ranks(own, rivals) - 0.5
        return scores, ranks

    def relation_shares(self, pairs: np.ndarray, include_known: bool) -> np.ndarray:
        """[Q, R] log shares by the relation head, for [Q, 2] pairs (head, tail).

        A stated relation has -inf, unless it is included.
        """
        triples = triples_between(pairs, np.arange(self.graph.num_relations))
        stated = self.graph.contains(triples.reshape(-1, 3)).reshape(triples.shape[:2])

        def among(logits: Tensor, excluded: np.ndarray) -> np.ndarray:
            _check_numbers(logits)
            return _log_softmax(logits.cpu().double().masked_fill(torch.as_tensor(excluded), -torch.inf)).numpy()

        shares = among(self.scorer.relation_scores(pairs), stated)
        if include_known and stated.any():
            rows, columns = stated.nonzero()
            own = np.arange(self.graph.num_relations) == columns[:, None]
            logits = self.scorer.relation_scores_without(triples[stated], self.hiding)
            shares[stated] = among(logits, stated[rows] & ~own)[own]
        return shares

    def _unstated(self, logits: Tensor, queries: np.ndarray, excluded: Excluded) -> Tensor:
        """A copy of the [Q, N] logits, with -inf for stated and excluded answers."""
        _check_numbers(logits)
        cells = [self.graph.answers(queries[:, 0], queries[:, 1]), *excluded]
        rows, columns = torch.as_tensor(np.concatenate(cells, axis=1))
        return logits.index_put((rows, columns), logits.new_tensor(-torch.inf))


def triples_between(pairs: np.ndarray, relations: np.ndarray) -> np.ndarray:
    """[Q, C, 3]: each of the C relations between each of the [Q, 2] pairs (head, tail)."""
    return np.stack(np.broadcast_arrays(pairs[:, :1], relations, pairs[:, 1:]), axis=2)


def _column(ids: np.ndarray, like: Tensor) -> Tensor:
    return torch.as_tensor(ids, dtype=torch.int64, device=like.device)[:, None]


def _log_softmax(logits: Tensor) -> Tensor:
    # A query with no candidate left gives 0/0.
    return logits.log_softmax(1).nan_to_num_(nan=-torch.inf, neginf=-torch.inf)


def _lowest(rivals: Tensor, own: Tensor) -> Tensor:
    """[Q, 1]: the least finite logit of each query."""
    return rivals.where(rivals.isfinite(), own).amin(1, keepdim=True)


def _log_share(own: Tensor, rivals: Tensor) -> np.ndarray:
    """[Q]: of the [Q, 1] logits, among themselves and their [Q, N] rivals."""
    logit = own[:, 0].double()
    return (logit - torch.logaddexp(logit, rivals.logsumexp(1).double())).cpu().numpy()


def _ranks(own: Tensor, rivals: Tensor) -> np.ndarray:
    """[Q]: one, plus the rivals that score higher, plus half of those that tie. It overwrites `rivals`."""
    higher_less_lower = rivals.sub_(own).sign_().sum(1).cpu().numpy()
    return 1 + (rivals.shape[1] + higher_less_lower) / 2


def _check_numbers(logits: Tensor) -> None:
    if logits.sum().isnan():
        raise PatheError("the model gave a score that is not a number; its weights are damaged, so train it again")
