"""Relations that state one fact twice.

Mirrors list each fact in both directions, under one label (married to) or two (parent of, child of). More widely,
s is a twin of r if nearly all of r's pairs are s's too, in either direction, whatever else s holds
(mother of, child of).
"""

import numpy as np
from scipy.sparse import coo_array, csr_array, hstack
from scipy.sparse.csgraph import connected_components

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding, Mirrors, Twins

MIRRORED = 0.6
"""Two relations mirror each other when this share of the triples of each is reversed in the other.

It lies well below the 0.8 that a naive split leaves in the training part of a fully mirrored relation.
"""
TWINNED = 0.85
"""The share of a relation's pairs that its twin holds too. A true share of 0.9 seldom falls below it by chance."""
FEWEST_SHARED = 3
"""Fewer shared pairs are no pattern."""


def pair_numbers(graph: Graph, triples: np.ndarray) -> np.ndarray:
    """For each triple, a number from 0 up that stands for its two entities, in either order."""
    heads, _, tails = triples.T
    keys = np.minimum(heads, tails).astype(np.int64) * graph.num_entities + np.maximum(heads, tails)
    return np.unique(keys, return_inverse=True)[1]


def overlaps(graph: Graph) -> tuple[coo_array, np.ndarray]:
    """[R, 2R]: the pairs of each relation that an edge of each type joins too. [R]: its pairs. Loops are left out."""
    return graph.derived("overlaps", lambda: _overlaps(graph))


def _overlaps(graph: Graph) -> tuple[coo_array, np.ndarray]:
    triples = graph.triples[graph.triples[:, 0] != graph.triples[:, 2]]
    sizes = np.bincount(triples[:, 1], minlength=graph.num_relations)
    pairs = pair_numbers(graph, triples)
    repeated = np.bincount(pairs)[pairs] > 1
    (heads, relations, tails), pairs = triples[repeated].T, pairs[repeated]
    shape = len(triples), graph.num_relations
    up, down = (
        csr_array((np.ones(side.sum(), np.int32), (pairs[side], relations[side])), shape=shape)
        for side in (heads < tails, heads > tails)
    )
    opposed = up.T @ down
    shared = hstack([up.T @ up + down.T @ down, opposed + opposed.T], format="csr").tocoo()
    others = shared.row != shared.col
    return coo_array((shared.data[others], (shared.row[others], shared.col[others])), shape=shared.shape), sizes


def implied(graph: Graph) -> np.ndarray:
    """bool, for each entry of `overlaps`: whether the edge type is a twin of the relation."""
    shared, sizes = overlaps(graph)
    return shared.data >= np.maximum(TWINNED * sizes[shared.row], FEWEST_SHARED)


def mutual(graph: Graph) -> np.ndarray:
    """bool, for each entry of `overlaps`: whether the shared pairs make up `MIRRORED` of both relations."""
    shared, sizes = overlaps(graph)
    return shared.data >= MIRRORED * np.maximum(sizes[shared.row], sizes[shared.col % graph.num_relations])


def _mirrored(graph: Graph) -> np.ndarray:
    return mutual(graph) & (overlaps(graph)[0].col >= graph.num_relations)


def find_mirrors(graph: Graph) -> Mirrors:
    """The sorted pairs of relations (r, s), r ≤ s, for which (h, r, t) and (t, s, h) state one fact."""
    shared, _ = overlaps(graph)
    others = shared.col - graph.num_relations
    found = _mirrored(graph) & (shared.row <= others)
    return tuple(sorted(zip(shared.row[found].tolist(), others[found].tolist(), strict=True)))


def find_twins(graph: Graph) -> Twins:
    """The sorted rules (r, s, backward) by which s is a twin of r, less those that are mirrors."""
    shared, _ = overlaps(graph)
    found = implied(graph) & ~_mirrored(graph)
    backward, others = np.divmod(shared.col[found], graph.num_relations)
    return tuple(sorted(zip(shared.row[found].tolist(), others.tolist(), (backward == 1).tolist(), strict=True)))


def twin_groups(graph: Graph, twins: Twins, *, either_way: bool = True) -> np.ndarray:
    """For each triple, the position of the first that must share its split: a mirror of it, or one of these twins.

    either_way: whether (b, parent, a) goes with (a, parent, b) too, if the relation has a mirror.
    """
    groups = _mirror_groups(graph) if either_way else np.arange(len(graph.triples))
    hiding = Hiding(mirrors=() if either_way else find_mirrors(graph), twins=twins)
    relations = [rule[0] for rule in (*hiding.mirrors, *twins)]
    if not relations:
        return groups
    count, shape = graph.num_relations, (graph.num_entities, graph.num_relations, graph.num_entities)
    members = np.flatnonzero(np.isin(graph.triples[:, 1], relations))
    owners, types = hiding.edges(graph, graph.triples[members])
    ends = graph.triples[members[owners], ::2]
    heads, tails = np.where(types < count, ends.T, ends.T[::-1])
    keys = np.ravel_multi_index(tuple(graph.triples.T), shape)
    partners = np.searchsorted(keys, np.ravel_multi_index((heads, types % count, tails), shape))
    links = groups[members[owners]], groups[partners]
    _, components = connected_components(coo_array((np.ones(len(owners), bool), links), shape=(len(groups),) * 2))
    _, firsts, merged = np.unique(components[groups], return_index=True, return_inverse=True)
    return firsts[merged]


def _mirror_groups(graph: Graph) -> np.ndarray:
    groups = np.arange(len(graph.triples))
    mirrors = np.array(find_mirrors(graph), np.int32).reshape(-1, 2)
    count = graph.num_relations
    _, families = connected_components(coo_array((np.ones(len(mirrors)), tuple(mirrors.T)), shape=(count, count)))
    members = np.flatnonzero(np.isin(graph.triples[:, 1], mirrors))
    triples = graph.triples[members]
    keys = pair_numbers(graph, triples) * count + families[triples[:, 1]]
    _, firsts, owners = np.unique(keys, return_index=True, return_inverse=True)
    groups[members] = members[firsts][owners]
    return groups


def mirrored_share(graph: Graph, triples: np.ndarray, twins: Twins = ()) -> float:
    """The share of [n, 3] held-out triples with a mirror or one of these twins in the graph.

    They may name entities that it lacks.
    """
    seen = triples[triples[:, ::2].max(axis=1) < graph.num_entities]
    owners, _ = Hiding(mirrors=find_mirrors(graph), twins=twins).edges(graph, seen)
    return len(np.unique(owners)) / max(1, len(triples))
