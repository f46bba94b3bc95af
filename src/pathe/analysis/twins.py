"""Relations that state the same facts twice, so that a held-out triple can be read off its twin."""

import numpy as np
import polars as pl

from pathe.graph.graph import Graph
from pathe.graph.mirrors import implied, mutual, overlaps


def find_twins(graph: Graph) -> np.ndarray:
    """int [n, 3]: (relation r, edge type s, the pairs (h, t) with both), most pairs first. Loops are left out.

    s is another relation (a duplicate), the reverse of one (an inverse), or the reverse of r (symmetric). Either the
    shared pairs make up most of both, and the two are listed once, or they are nearly all of r's.
    """
    shared, _ = overlaps(graph)
    found = np.where(mutual(graph), shared.row <= shared.col % graph.num_relations, implied(graph))
    twins = np.stack([shared.row, shared.col, shared.data], axis=1, dtype=np.int64)[found]
    twins = twins[np.lexsort((twins[:, 1], twins[:, 0]))]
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
        heads, asked, tails = triples[waiting].T
        found[waiting] = graph.contains(np.stack([heads, types[bounds[asked] + turn], tails], axis=1))
    return found
