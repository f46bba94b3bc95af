"""Explanations: the paths that a query's messages took to an answer, each weighed by the model itself.

A path's weight is how far the answer's score rises when that path alone joins it to the anchor, against no path at all.
Entities keep their true contexts, so the weight is the path's own evidence, and many like paths do not dilute it.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
import torch

from pathe.graph.graph import Graph, spans
from pathe.kernels.bridge.driver import find_edges
from pathe.kernels.bridge.layout import ABSENT, Limits, Search
from pathe.models.bridge.contexts import NOBODY, Contexts, edges_of
from pathe.models.bridge.network import EntityEmbeddings, Network, QueryEmbeddings
from pathe.models.bridge.propagation import on_cpu
from pathe.models.bridge.relation_encoder import TypeEmbeddings
from pathe.models.protocol import Path

_BEAM = 128
"""The most paths of each length that are weighed for one answer; those through small entities come first."""


@dataclass(frozen=True)
class Explainer:
    """For one batch of answered queries."""

    network: Network
    graph: Graph
    limits: Limits
    types: TypeEmbeddings
    entities: EntityEmbeddings
    asked: QueryEmbeddings

    @torch.no_grad()
    def paths(self, top: int, relations: np.ndarray | None) -> list[list[Path]]:
        """As `Scorer.paths`."""
        queries, explanations = self.asked.queries, []
        for query, messages in enumerate(self.messages()):
            if relations is not None:
                messages = messages[relations[messages[:, 1] % self.graph.num_relations]]
            ends = queries.anchor[query], queries.answer[query]
            paths = simple_paths(messages, *ends, self.limits.hops, self.graph.degrees)
            gains = self._gains(query, paths) if paths else np.empty(0)
            best = np.argsort(-gains, kind="stable")[:top]
            explanations.append([Path(weight=float(gains[i]), edges=paths[i]) for i in best if gains[i] > 0])
        return explanations

    def messages(self) -> list[np.ndarray]:
        """For each query, the [n, 4] messages (source, type, target, hop) that bear on its answer."""
        contexts, queries = Contexts.of(self.graph), self.asked.queries
        pool = contexts.pool(NOBODY, np.zeros(len(queries.anchor)), closed=True)
        coarse = self.network.head.coarse(self.entities, self.asked, with_affinity=False)
        search = Search(contexts.edges, queries, self.limits._replace(places=0), pool, coarse)
        return find_edges(*on_cpu(search, self.network.propagation.weights(self.types, self.entities, self.asked)))

    def _gains(self, query: int, paths: list[np.ndarray]) -> np.ndarray:
        """Ask the query once on each path, and once on none, in a graph of separate copies of their entities."""
        contexts, size, count = Contexts.of(self.graph), self.graph.num_entities, len(paths) + 1
        asked = self.asked.select(np.full(count, query))
        # Copy number i of entity e is at first called i · size + e.
        offsets = np.arange(count) * size
        anchors, answers = offsets + asked.queries.anchor, offsets + asked.queries.answer
        steps = np.concatenate(paths).astype(np.int64)
        steps[:, ::2] += np.repeat(offsets[:-1], [len(path) for path in paths])[:, None]
        copies = np.unique(np.concatenate([steps[:, 0], anchors, answers]))
        steps[:, ::2] = np.searchsorted(copies, steps[:, ::2])

        relations = self.graph.num_relations
        triples = np.where(steps[:, 1:2] < relations, steps, steps[:, ::-1] - [0, relations, 0])
        apart = Graph(pl.Series(copies), self.graph.relations, np.unique(triples, axis=0).astype(np.int32))
        queries = asked.queries._replace(
            anchor=np.searchsorted(copies, anchors).astype(np.int32),
            answer=np.searchsorted(copies, answers).astype(np.int32),
            hidden=np.zeros_like(asked.queries.hidden),
            cold=np.full(count, ABSENT, np.int32),
        )
        edges = edges_of(apart, contexts.edges.row[copies % size])
        pool = contexts.pool(NOBODY, np.zeros(count))._replace(allowed=np.zeros(len(copies), bool))
        limits = self.limits._replace(places=0)
        scored = self.network(self.types, self.entities, asked._replace(queries=queries), edges, limits, pool)
        scores = scored.full[:, 0].cpu().numpy()
        return scores[:-1] - scores[-1]


def simple_paths(messages: np.ndarray, anchor: int, answer: int, hops: int, degrees: np.ndarray) -> list[np.ndarray]:
    """Paths from anchor to answer that repeat no entity, out of [n, 4] messages (source, type, target, hop).

    It is a beam search backwards from the answer. A suffix is the part of a path that has been found so far.
    """
    source, edge_type, target, hop = messages.T
    messages = messages[np.lexsort((hop, edge_type, source, target))]
    is_earliest = np.diff(messages[:, :3], axis=0, prepend=-1).any(axis=1)
    edges, first_hop = messages[is_earliest, :3], messages[is_earliest, 3]

    suffixes, starts, costs = np.empty((1, 0, 3), edges.dtype), np.array([answer]), np.zeros(1)
    paths: list[np.ndarray] = []
    for latest_hop in range(hops, 0, -1):
        # Each way to extend a suffix by an edge that ends at its start.
        suffix, edge = spans(np.searchsorted(edges[:, 2], starts), np.searchsorted(edges[:, 2], starts, "right"))
        sources = edges[edge, 0]
        is_complete = sources == anchor
        is_new = (sources != starts[suffix]) & (sources[:, None] != suffixes[suffix, :, 2]).all(axis=1)
        costs = costs[suffix] + np.log(degrees[sources]) * ~is_complete

        usable = np.flatnonzero((is_complete | is_new) & (first_hop[edge] <= latest_hop))
        usable = usable[np.lexsort((costs[usable], first_hop[edge[usable]]))]
        extended = np.concatenate([edges[edge[usable], None], suffixes[suffix[usable]]], axis=1)
        paths.extend(extended[is_complete[usable]][:_BEAM])
        beam = np.flatnonzero(~is_complete[usable])[:_BEAM]
        suffixes, starts, costs = extended[beam], sources[usable[beam]], costs[usable[beam]]
    return paths
