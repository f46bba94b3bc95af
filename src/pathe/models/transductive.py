"""What every model with parameters per entity needs: its entities' labels, and a rule for those that it never saw.

Shapes: Q queries, E entities of the model, N entities of a graph.
"""

import logging
from abc import abstractmethod
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from pathe.errors import PatheError, option
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.graph.relabel import find
from pathe.models.protocol import Model, Scorer

log = logging.getLogger(__name__)


class Transductive(Model):
    """Its entities are numbered as in the training graph, so `loss` uses ids as they come."""

    memorises = True

    def __init__(self, config: Any, relations: tuple[str, ...], entities: tuple[str, ...]) -> None:
        super().__init__(config, relations)
        self.entities = entities
        self._labels = pl.Series(entities, dtype=pl.String)

    @classmethod
    def create(cls, config: Any, graph: Graph) -> Model:
        return cls(config, graph.relations, tuple(graph.entities))

    @abstractmethod
    def forward(self, anchors: Tensor, types: Tensor) -> Tensor:
        """[Q, E] scores of each of its entities as the answer to the queries (anchors[i], types[i])."""

    def embeddings(self) -> Tensor:
        """[E, width]: a vector for each of its entities."""
        raise PatheError(f"the {self.name} model has no entity vectors; its class can define them as embeddings()")

    def scorer(self, graph: Graph) -> Scorer:
        rows = self._rows(graph)
        if (strangers := (rows < 0) & (graph.degrees > 0)).any():
            log.warning(f"{self._unknown(graph, strangers)}; they all get one neutral score")
        return TransductiveScorer(self, graph, rows)

    def known_part(self, graph: Graph) -> Graph:
        known = self._rows(graph) >= 0
        if known.all():
            return graph
        log.warning(f"{self._unknown(graph, ~known)}; they and their facts are left out")
        triples = graph.triples[known[graph.triples[:, ::2]].all(axis=1)]
        triples[:, ::2] = (np.cumsum(known) - 1)[triples[:, ::2]]
        return Graph(graph.entities.filter(known), graph.relations, triples, graph.table)

    def _rows(self, graph: Graph) -> np.ndarray:
        """[N]: the model's id of each of the graph's entities, or -1. A graph of mostly new entities is refused."""
        rows = find(graph.entities, self._labels)
        linked = graph.degrees > 0
        if 2 * np.count_nonzero(strangers := linked & (rows < 0)) > np.count_nonzero(linked):
            raise PatheError(
                f"{self._unknown(graph, strangers)}, and it can rank only those that it was trained on; "
                f"train it on this graph, or use {option('model', 'bridge')} or {option('model', 'pathe')}, "
                "which are inductive"
            )
        return rows

    def _unknown(self, graph: Graph, strangers: np.ndarray) -> str:
        return (
            f"the {self.name} model never saw {strangers.sum():,} of the graph's {graph.num_entities:,} entities, "
            f"such as {graph.entities[int(strangers.argmax())]!r}"
        )


class TransductiveScorer(Scorer):
    """An entity that the model never saw scores the mean of the others; as an anchor, it ties every answer."""

    def __init__(self, model: Transductive, graph: Graph, rows: np.ndarray) -> None:
        self.model, self.graph, self.warned = model, graph, False
        self.rows = torch.tensor(rows, dtype=torch.int64, device=next(model.parameters()).device)
        self.aligned = np.array_equal(rows, np.arange(len(model.entities)))
        self.strangers = (self.rows < 0).nonzero()[:, 0]

    @torch.no_grad()
    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        anchors, types = torch.tensor(queries.T, dtype=torch.int64, device=self.rows.device)
        own = self.model(self.rows[anchors].clamp(min=0), types)
        if self.aligned:
            return own
        scores = own.gather(1, self.rows.clamp(min=0).expand(len(own), -1))
        scores[:, self.strangers] = own.mean(1, keepdim=True)
        scores[self.rows[anchors] < 0] = 0
        return scores

    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        if not self.warned and self.graph.contains(edges).any():
            self.warned = True
            log.warning(f"the {self.model.name} model cannot forget a fact, so those it was trained on score too well")
        return self.scores(edges[:, :2])

    @torch.no_grad()
    def embeddings(self) -> Tensor:
        """NaN for an entity that the model never saw."""
        return self.model.embeddings()[self.rows].index_fill_(0, self.strangers, torch.nan)
