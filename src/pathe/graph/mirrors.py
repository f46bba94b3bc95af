"""Relations that list each fact in both directions, under one label (married to) or two (parent of, child of)."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding

MIRRORED = 0.6
"""Two relations mirror each other when this share of the triples of each is reversed in the other.

It lies well below the 0.8 that a naive split leaves in the training part of a fully mirrored relation.
"""
KEPT_APART = 0.1
"""A validation split kept twins together if less than this share of its triples of such relations have one left."""
UNLINKED = 0.01
"""A validation split was made of unlinked pairs if the graph links less than this share of them."""


def _pairs(graph: Graph, triples: np.ndarray) -> np.ndarray:
    """For each triple, a number from 0 up that stands for its two entities, in either order."""
    heads, _, tails = triples.T
    keys = np.minimum(heads, tails).astype(np.int64) * graph.num_entities + np.maximum(heads, tails)
    return np.unique(keys, return_inverse=True)[1]


def find_mirrors(graph: Graph) -> tuple[tuple[int, int], ...]:
    """The sorted pairs of relations (r, s), r ≤ s, for which (h, r, t) and (t, s, h) state one fact."""
    return graph.derived("mirrors", lambda: _find_mirrors(graph))


def _find_mirrors(graph: Graph) -> tuple[tuple[int, int], ...]:
    triples = graph.triples[graph.triples[:, 0] != graph.triples[:, 2]]
    heads, relations, tails = triples.T
    pairs = _pairs(graph, triples)
    shape = len(triples), graph.num_relations
    up, down = (
        csr_array((np.ones(side.sum(), np.int32), (pairs[side], relations[side])), shape=shape)
        for side in (heads < tails, heads > tails)
    )
    opposed = up.T @ down
    both = (opposed + opposed.T).tocoo()  # [r, s]: triples of r whose reverse is a triple of s
    sizes = np.bincount(relations, minlength=graph.num_relations)
    found = (both.row <= both.col) & (both.data >= MIRRORED * np.maximum(sizes[both.row], sizes[both.col]))
    return tuple(sorted(zip(both.row[found].tolist(), both.col[found].tolist(), strict=True)))


def twin_groups(graph: Graph) -> np.ndarray:
    """For each triple, the position of the first that must share its split: same entities, mirroring relations."""
    groups = np.arange(len(graph.triples))
    mirrors = np.array(find_mirrors(graph), np.int32).reshape(-1, 2)
    count = graph.num_relations
    _, families = connected_components(coo_array((np.ones(len(mirrors)), tuple(mirrors.T)), shape=(count, count)))
    members = np.flatnonzero(np.isin(graph.triples[:, 1], mirrors))
    triples = graph.triples[members]
    keys = _pairs(graph, triples) * count + families[triples[:, 1]]
    _, firsts, owners = np.unique(keys, return_index=True, return_inverse=True)
    groups[members] = members[firsts][owners]
    return groups


def _seen(graph: Graph, triples: np.ndarray) -> np.ndarray:
    return triples[triples[:, ::2].max(axis=1) < graph.num_entities]


def mirrored_share(graph: Graph, triples: np.ndarray) -> float:
    """The share of [n, 3] held-out triples whose mirror is in the graph. They may name entities that it lacks."""
    seen = _seen(graph, triples)
    owners, _ = Hiding(mirrors=find_mirrors(graph)).edges(graph, seen)
    return len(np.unique(owners)) / max(1, len(triples))


def choose_hiding(graph: Graph, valid: np.ndarray) -> Hiding:
    """Hide in training what the [n, 3] validation triples lack too, so that both pose the same task."""
    valid = _seen(graph, valid)
    mirrors = find_mirrors(graph)
    apart = mirrored_share(graph, valid[np.isin(valid[:, 1], mirrors)]) < KEPT_APART
    linked = len(np.unique(graph.links(valid[:, 0], valid[:, 2])[0]))
    return Hiding(mirrors=mirrors if apart else (), every_link=linked < UNLINKED * len(valid))
