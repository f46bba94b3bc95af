"""Hide in training what the validation triples lack too, so that both pose the same task."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from pathe.graph.graph import Graph, directed, inverse
from pathe.graph.hiding import Hiding, Twins
from pathe.graph.mirrors import find_mirrors, mirrored_share

KEPT_APART = 0.1
"""A validation split kept twins together if less than this share of its triples of such relations have one left."""
UNLINKED = 0.01
"""A validation split was made of unlinked pairs if the graph links less than this share of them."""
COINCIDENCE = 1e-4
"""A validation split was made by head or by tail if a random one would be as cold with less than this chance."""


def choose_hiding(graph: Graph, valid: np.ndarray, twins: Twins = ()) -> Hiding:
    """What goes with a target edge, by the [n, 3] validation triples. twins: those that it may have to hide."""
    valid = valid[valid[:, ::2].max(axis=1) < graph.num_entities]
    mirrors = find_mirrors(graph)
    mirrors_apart = mirrored_share(graph, valid[np.isin(valid[:, 1], mirrors)]) < KEPT_APART
    implying = valid[np.isin(valid[:, 1], [relation for relation, _, _ in twins])]
    twinned = len(np.unique(Hiding(twins=twins).edges(graph, implying)[0]))
    twins_apart = twinned < KEPT_APART * len(implying) if len(implying) else mirrors_apart
    linked = len(np.unique(graph.links(valid[:, 0], valid[:, 2])[0]))
    return Hiding(
        mirrors=mirrors if mirrors_apart else (),
        twins=twins if twins_apart else (),
        every_link=linked < UNLINKED * len(valid),
    )


def with_cold_types(hiding: Hiding, graph: Graph, valid: np.ndarray, split_by: str, targets: Sequence[int]) -> Hiding:
    """The hiding, with the bundles that a split by head or by tail takes. Of any other split, `valid` is examined."""
    count = graph.num_relations
    if split_by in ("head", "tail"):
        cold = np.array(targets if len(targets) else range(count)) + count * (split_by == "tail")
    else:
        cold = _cold_types(hiding, graph, valid)
    if not len(cold):
        return hiding
    if len(targets):
        cold = np.unique(hiding.twin_types(count)[cold].indices)
    together = bool(len(targets)) and not graph.counts[_cold_anchors(graph, valid, cold)][:, cold].nnz
    return dataclasses.replace(hiding, cold_types=tuple(cold.tolist()), cold_together=together)


def _answer_counts(graph: Graph, edges: np.ndarray) -> np.ndarray:
    return graph.counts[edges[:, 0], edges[:, 1]] if len(edges) else np.zeros(0, int)


def _cold_anchors(graph: Graph, valid: np.ndarray, cold: np.ndarray) -> np.ndarray:
    edges = directed(valid, graph.num_relations)
    return np.unique(edges[np.isin(edges[:, 1], cold) & (_answer_counts(graph, edges) == 0), 0])


def _cold_types(hiding: Hiding, graph: Graph, valid: np.ndarray) -> np.ndarray:
    """The edge types whose validation anchors all have no answer in the graph, beyond what chance would give."""
    count, every = graph.num_relations, np.arange(2 * graph.num_relations)
    edges = directed(valid, count)
    warm = _answer_counts(graph, edges) > 0
    symmetric = hiding.twin_types(count)[every, inverse(every, count)]
    warm &= ~symmetric[edges[:, 1]] | np.roll(warm, len(valid))  # a symmetric fact is cold at either end
    asked, answered = (np.bincount(types, minlength=2 * count) for types in (edges[:, 1], edges[warm, 1]))
    # A random split leaves an anchor with no answer about as often as an edge is alone in its bundle.
    alone = np.bincount(graph.counts.indices, graph.counts.data == 1, 2 * count)
    log_chance = asked * np.log((alone + 1) / (graph.counts.sum(axis=0) + 1))
    for side in np.split(every, 2):
        if not answered[side].any() and log_chance[side].sum() < np.log(COINCIDENCE):
            return side[asked[side] > 0]
    return np.flatnonzero((answered == 0) & (log_chance < np.log(COINCIDENCE / count)))
