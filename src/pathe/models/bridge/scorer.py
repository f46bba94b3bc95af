"""The bridge model bound to a graph: scores for every entity, and the paths behind one."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor
from torch.nn.functional import pad

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.kernels.bridge.layout import ABSENT, Queries
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.contexts import Contexts, hidden_types
from pathe.models.bridge.defaults import limits
from pathe.models.bridge.network import EntityEmbeddings, Network, QueryEmbeddings
from pathe.models.bridge.paths import Explainer
from pathe.models.bridge.statistics import Statistics
from pathe.models.protocol import Path, Scorer

_PLACES_AT_ONCE = 1 << 15
"""Shortlist places scored at once: few enough that their states stay in cache."""
_PAIRS_AT_ONCE = 1 << 18
"""Queries times edge types whose statistics are held at once."""
MOST_IN_FULL = 1 << 17
"""The length of the shortlist for answers that a user is shown."""


class Bound(Scorer):
    """A network with its embeddings of one graph's edge types and entities."""

    @torch.no_grad()
    def __init__(self, network: Network, config: BridgeConfig, graph: Graph) -> None:
        self.network, self.graph, self.contexts = network, graph, Contexts.of(graph)
        self.limits = limits(config, graph)
        self.statistics = Statistics.of(graph) if config.statistics else None
        features = self.statistics.type_features() if self.statistics else None
        self.types = network.relation_encoder.embed_types(graph.relations, features)
        self.entities: EntityEmbeddings = network.entity_encoder(self.contexts.counts, self.types)
        self.num_candidates = graph.num_entities
        """The entities below this are ranked. Any others are only context."""
        self._extended: list[list[Tensor]] = []

    def embeddings(self) -> Tensor:
        return self.entities.context[self.contexts.edges.row[:-1]]

    @contextmanager
    def answered(
        self, edges: np.ndarray, hiding: Hiding | None
    ) -> Iterator[tuple[EntityEmbeddings, Queries, csr_array]]:
        """As `Contexts.answered_queries`, after embeddings that hold the queries' own rows too.

        Those are lent, since copying a large graph's would cost more than its queries.
        """
        queries, own = self.contexts.answered_queries(self.graph, edges, hidden_types(self.graph, edges, hiding))
        first = len(self.entities.context)
        stop = first + own.shape[0]
        try:
            tables = self._extended.pop()
        except IndexError:
            tables = []
        if not tables or len(tables[0]) < stop:
            tables = [pad(table, (0, 0, 0, own.shape[0])) for table in (self.entities.context, self.entities.gate)]
        with torch.no_grad():
            context, gate = tables
            context[first:stop], gate[first:stop], profile = self.network.entity_encoder(own, self.types)
        profile = vstack([self.entities.profile, profile], format="csr") if self.statistics else profile
        yield EntityEmbeddings(context[:stop], gate[:stop], profile), queries, own
        self._extended.append(tables)


class BridgeScorer(Bound):
    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        return self._open_scores(queries, candidates, self.limits.places)

    def full_scores(self, queries: np.ndarray) -> Tensor:
        return self._open_scores(queries, None, max(self.limits.places, MOST_IN_FULL))

    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        scores = self.entities.context.new_empty(len(edges), self.graph.num_entities)
        for batch in self._batches(len(edges)):
            with self.answered(edges[batch], hiding) as (entities, queries, own):
                asked = self._embed(entities, edges[batch], queries, own)
                self._score(entities, asked, candidates, self.limits.places, scores[batch])
        return scores

    def paths(
        self, edges: np.ndarray, hiding: Hiding | None, top: int, relations: np.ndarray | None = None
    ) -> list[list[Path]]:
        found = []
        for batch in self._batches(len(edges)):
            with self.explainer(edges[batch], hiding) as explainer:
                found += explainer.paths(top, relations)
        return found

    @contextmanager
    def explainer(self, edges: np.ndarray, hiding: Hiding | None) -> Iterator[Explainer]:
        with self.answered(edges, hiding) as (entities, queries, own):
            asked = self._embed(entities, edges, queries, own)
            yield Explainer(self.network, self.graph, self.limits, self.types, entities, asked)

    def _batches(self, count: int) -> Iterator[slice]:
        size = max(1, _PAIRS_AT_ONCE // (2 * self.graph.num_relations))
        return (slice(start, start + size) for start in range(0, count, size))

    @torch.no_grad()
    def _embed(
        self, entities: EntityEmbeddings, edges: np.ndarray, queries: Queries, own: csr_array | None
    ) -> QueryEmbeddings:
        statistics = self.statistics.of_queries(edges, queries, own) if self.statistics else None
        return self.network.embed_queries(self.types, entities, queries, statistics)

    def _open_scores(self, queries: np.ndarray, candidates: np.ndarray | None, places: int) -> Tensor:
        scores = self.entities.context.new_empty(len(queries), self.graph.num_entities)
        for batch in self._batches(len(queries)):
            asked = self._embed(self.entities, queries[batch], self.contexts.open_queries(queries[batch]), None)
            self._score(self.entities, asked, candidates, places, scores[batch])
        return scores

    @torch.no_grad()
    def _score(
        self,
        entities: EntityEmbeddings,
        asked: QueryEmbeddings,
        candidates: np.ndarray | None,
        places: int,
        out: Tensor,
    ) -> None:
        """Fill the [Q, N] scores `out`."""
        count, num_entities = out.shape
        sample = np.arange(self.num_candidates) if candidates is None else candidates
        pool = self.contexts.pool(sample, np.zeros(count), closed=True)
        limits = self.limits._replace(places=min(places, len(sample)))
        size = int(np.clip(_PLACES_AT_ONCE // max(limits.places, 1), torch.get_num_threads(), 128))
        for start in range(0, count, size):
            block = np.arange(start, min(start + size, count))
            found, coarse, full = self.network(
                self.types, entities, asked.select(block), self.contexts.edges, limits, pool, keep_coarse=True
            )
            # Entities off the shortlist keep the order of their coarse scores, below everything on it.
            rivals = found.entity[:, 1:] != ABSENT
            lowest = [values[:, 1:].where(rivals, torch.inf).amin(1, keepdim=True) for values in (full, coarse)]
            rest = found.coarse.add_((lowest[0] - lowest[1] - 1).where(rivals.any(1, keepdim=True), 0))
            # An empty place writes to the stranger's column, which is cut off.
            out[start : start + size] = rest.scatter_(1, found.entity.long() % (num_entities + 1), full)[:, :-1]
