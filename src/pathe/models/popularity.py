"""The baseline that ignores the query's entity: an answer is as likely as it is common for the relation.

score(e | q) = log1p(number of q-edges that end at e + 1e-6 · degree(e)), in double precision, so that the count decides
and the degree breaks ties. A relation scores log1p of the number of its triples.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pathe.errors import PatheError
from pathe.graph.graph import Graph, inverse, spans
from pathe.graph.hiding import Hiding
from pathe.models.protocol import Model, Scorer
from pathe.models.tasks import Task


@dataclass(frozen=True, kw_only=True)
class PopularityConfig:
    task: Task = "link"


class Popularity(Model):
    name = "popularity"
    config_type = PopularityConfig

    def schedule(self, graph: Graph) -> dict[str, Any]:
        return {"steps": 0}

    def loss(self, graph: Graph, triples: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        raise PatheError("the popularity model has no weights to train; leave train.steps unset")

    def scorer(self, graph: Graph) -> Scorer:
        return PopularityScorer(graph)


def _score(counts: np.ndarray | int, degrees: np.ndarray) -> np.ndarray:
    return np.log1p(counts + 1e-6 * degrees)


class PopularityScorer(Scorer):
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        # A q-edge that ends at e is an edge of the inverse type that starts there.
        self.by_type = graph.counts.tocsc()
        self.counted = _score(self.by_type.data, graph.degrees[self.by_type.indices])
        self.uncounted = _score(0, graph.degrees)

    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        types, rows = np.unique(inverse(queries[:, 1], self.graph.num_relations), return_inverse=True)
        table = np.tile(self.uncounted, (len(types), 1))
        owners, entries = spans(self.by_type.indptr[types], self.by_type.indptr[types + 1])
        table[owners, self.by_type.indices[entries]] = self.counted[entries]
        return torch.from_numpy(table[rows])

    def relation_scores(self, pairs: np.ndarray) -> Tensor:
        return torch.from_numpy(np.log1p(self._sizes)).expand(len(pairs), -1)

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.bincount(self.graph.triples[:, 1], minlength=self.graph.num_relations)

    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        graph, scores = self.graph, self.scores(edges[:, :2])
        owners, types = hiding.edges(graph, edges)
        if not len(owners):
            return scores
        anchors, asked, answers = edges.T
        backward = inverse(asked, graph.num_relations)

        def hidden(which: np.ndarray) -> np.ndarray:
            return np.bincount(owners[which], minlength=len(edges))

        # Only the two ends lose edges. For a loop they are one entity, and both directions are among `types`.
        lost = np.bincount(owners, minlength=len(edges))
        for ends, ending_here in ((answers, asked), (anchors, backward)):
            counts = graph.counts[ends, backward] - hidden(types == ending_here[owners])
            scores.numpy()[np.arange(len(edges)), ends] = _score(counts, graph.degrees[ends] - lost)
        return scores
