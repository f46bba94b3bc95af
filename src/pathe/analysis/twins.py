"""Relations that state the same facts twice, so that a held-out triple can be read off its twin."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from pathe.analysis.structure.cooccurrence import shared_rows
from pathe.graph.graph import Graph, directed
from pathe.graph.mirrors import MIRRORED


def find_twins(graph: Graph) -> np.ndarray:
    """int [n, 3]: (relation r, edge type s, the pairs (h, t) with both), most pairs first. Loops are left out.

    s is another relation (a duplicate), the reverse of one (an inverse), or the reverse of r (symmetric). As for the
    mirrors that a split keeps together, the shared pairs make up `MIRRORED` of each. Two twins are listed once.
    """
    count = graph.num_relations
    sources, types, targets = directed(graph.triples[graph.triples[:, 0] != graph.triples[:, 2]], count).T
    pairs = np.unique(sources.astype(np.int64) * graph.num_entities + targets, return_inverse=True)[1]
    links = csr_array((np.ones(len(pairs), bool), (pairs, types)), shape=(len(pairs), 2 * count))
    links = links[np.diff(links.indptr) > 1]
    least = np.maximum(MIRRORED * np.bincount(types, minlength=2 * count), 1)
    found = []
    for first, shared in shared_rows(links[:, :count], links):
        rows, others = np.nonzero(shared >= least)
        twins = np.stack([rows + first, others, shared[rows, others]], axis=1)
        relations = twins[:, 0]
        found.append(twins[(twins[:, 2] >= least[relations]) & (relations <= others % count) & (relations != others)])
    twins = np.concatenate(found)
    return twins[np.argsort(-twins[:, 2], kind="stable")]


def twin_table(graph: Graph, twins: np.ndarray) -> pl.DataFrame:
    """The columns relation, twin, kind, triples (those of `relation` with a twin) and their share of `relation`."""
    labels, sizes = pl.Series(graph.relations), np.bincount(graph.triples[:, 1])
    relations, types, shared = twins.T
    backward, others = np.divmod(types, graph.num_relations)
    kinds = pl.Series(["duplicate", "inverse", "symmetric"]).gather(backward + (others == relations))
    columns = {"relation": labels.gather(relations), "twin": labels.gather(others), "kind": kinds}
    return pl.DataFrame(columns | {"triples": shared, "share": shared / sizes[relations]})


def has_twin(graph: Graph, twins: np.ndarray, triples: np.ndarray) -> np.ndarray:
    """bool [n]: whether the graph links the entities of each of the [n, 3] triples by a twin of its relation."""
    count, (relations, types, _) = graph.num_relations, twins.T
    # Seen from the other relation, a duplicate is r itself and an inverse is the reverse of r.
    owners = np.concatenate([relations, types % count])
    order = np.argsort(owners, kind="stable")
    types = np.concatenate([types, relations + count * (types >= count)])[order]
    bounds = np.searchsorted(owners[order], np.arange(count + 1))
    found, waiting = np.zeros(len(triples), bool), np.flatnonzero(triples[:, 0] != triples[:, 2])
    for turn in range(np.diff(bounds).max()):  # a relation's first twin settles most of its triples
        waiting = waiting[~found[waiting] & (turn < np.diff(bounds)[triples[waiting, 1]])]
        heads, kinds, tails = triples[waiting].T
        found[waiting] = graph.contains(np.stack([heads, types[bounds[kinds] + turn], tails], axis=1))
    return found
