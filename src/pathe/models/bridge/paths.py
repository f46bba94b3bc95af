"""Explanations: the paths that a query's messages took to an answer, each weighed by the model itself.

A path's weight is how far the answer's score rises when that path alone joins it to the anchor, against no path at all.
Entities keep their true contexts, so the weight is the path's own evidence, and many like paths do not dilute it.
"""

import numpy as np
import polars as pl
import torch

from pathe.graph.graph import Graph, spans
from pathe.kernels.bridge.driver import Task, find_edges
from pathe.kernels.bridge.layout import Prior, Queries, Weights
from pathe.models.bridge.contexts import NOBODY, Contexts, edges_of
from pathe.models.bridge.network import Network, Tables
from pathe.models.protocol import Path

_BEAM = 128
"""The most paths of each length that are weighed for one answer; those through small entities come first."""


@torch.no_grad()
def explain(
    network: Network, graph: Graph, tables: Tables, queries: Queries, top: int, relations: np.ndarray | None
) -> list[list[Path]]:
    contexts = Contexts.of(graph)
    _, prior, weights = network.prepare(tables, queries)
    prior, weights = Prior(*(tensor.cpu() for tensor in prior)), Weights(*(tensor.cpu() for tensor in weights))
    pool = contexts.pool(NOBODY, np.zeros(len(queries.anchor)), closed=True)
    task = Task(contexts.edges, queries, network.limits._replace(places=0), pool, prior, want_coarse=False)
    explanations = []
    for query, messages in enumerate(find_edges(task, weights)):
        if relations is not None:
            messages = messages[relations[messages[:, 1] % graph.num_relations]]
        paths = simple_paths(messages, queries.anchor[query], queries.answer[query], network.limits.hops, graph.degrees)
        gains = _gains(network, graph, tables, queries, query, paths) if paths else np.empty(0)
        best = np.argsort(-gains, kind="stable")[:top]
        explanations.append([Path(weight=float(gains[i]), edges=paths[i]) for i in best if gains[i] > 0])
    return explanations


def simple_paths(messages: np.ndarray, anchor: int, answer: int, hops: int, degrees: np.ndarray) -> list[np.ndarray]:
    """Paths from anchor to answer that repeat no entity, out of [n, 4] messages (source, type, target, hop)."""
    messages = messages[np.lexsort((messages[:, 3], messages[:, 1], messages[:, 0], messages[:, 2]))]
    edges = messages[np.diff(messages[:, :3], axis=0, prepend=-1).any(axis=1)]  # each edge at its earliest hop
    growing, heads, costs = np.empty((1, 0, 3), edges.dtype), np.array([answer]), np.zeros(1)
    paths: list[np.ndarray] = []
    for latest in range(hops, 0, -1):
        owners, picks = spans(np.searchsorted(edges[:, 2], heads), np.searchsorted(edges[:, 2], heads, "right"))
        sources = edges[picks, 0]
        done = sources == anchor
        fresh = (sources != heads[owners]) & (sources[:, None] != growing[owners, :, 2]).all(axis=1)
        costs = costs[owners] + np.log(degrees[sources]) * ~done
        kept = np.flatnonzero((done | fresh) & (edges[picks, 3] <= latest))
        kept = kept[np.lexsort((costs[kept], edges[picks[kept], 3]))]
        kept = np.concatenate([kept[done[kept]][:_BEAM], kept[~done[kept]][:_BEAM]])
        growing = np.concatenate([edges[picks[kept], None, :3], growing[owners[kept]]], axis=1)
        paths.extend(growing[done[kept]])
        growing, heads, costs = growing[~done[kept]], sources[kept][~done[kept]], costs[kept][~done[kept]]
    return paths


def _gains(
    network: Network, graph: Graph, tables: Tables, queries: Queries, query: int, paths: list[np.ndarray]
) -> np.ndarray:
    """Ask the query once on each path, and once on none, in a graph of separate copies of their entities."""
    anchor, answer, size = queries.anchor[query], queries.answer[query], graph.num_entities
    contexts, relations, count = Contexts.of(graph), graph.num_relations, len(paths) + 1
    steps = np.concatenate(paths).astype(np.int64)
    bases = np.arange(count) * size
    steps[:, ::2] += np.repeat(bases[:-1], [len(path) for path in paths])[:, None]
    copies = np.unique(np.concatenate([steps[:, 0], bases + anchor, bases + answer]))
    steps[:, ::2] = np.searchsorted(copies, steps[:, ::2])
    triples = np.where(steps[:, 1:2] < relations, steps, steps[:, ::-1] - [0, relations, 0])
    apart = Graph(pl.Series(copies), graph.relations, np.unique(triples, axis=0).astype(np.int32))
    asked = Queries(*(array[np.full(count, query)] for array in queries))._replace(
        anchor=np.searchsorted(copies, bases + anchor).astype(np.int32),
        answer=np.searchsorted(copies, bases + answer).astype(np.int32),
        hidden=np.zeros((count, 2 * relations), bool),
    )
    edges = edges_of(apart, contexts.edges.row[copies % size])
    pool = contexts.pool(NOBODY, np.zeros(count))._replace(allowed=np.zeros(len(copies), bool))
    scores = network(tables, edges, asked, pool, 0).full[:, 0].cpu().numpy()
    return scores[:-1] - scores[-1]
