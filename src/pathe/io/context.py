"""The relational context, `Graph.counts`, as Parquet: one row (entity, relation, incoming, count) for each bundle."""

import os

import numpy as np
from scipy.sparse import csr_array

from pathe.graph.graph import Graph
from pathe.io.stamped import read_stamped, write_stamped

_CONTENT = "relational context"


def write_context(graph: Graph, path: str | os.PathLike[str]) -> None:
    counts = graph.counts.tocoo()
    incoming, relations = np.divmod(counts.col, graph.num_relations)
    columns = {"entity": counts.row, "relation": relations, "incoming": incoming.astype(bool), "count": counts.data}
    write_stamped(graph, path, _CONTENT, columns, {})


def read_context(graph: Graph, path: str | os.PathLike[str]) -> csr_array:
    """The context that was stored for the graph, which may have gained entities without triples."""
    table, _ = read_stamped(graph, path, _CONTENT)
    entities, relations, incoming, counts = (column.to_numpy() for column in table.columns)
    types = relations + incoming * np.int32(graph.num_relations)
    shape = graph.num_entities, 2 * graph.num_relations
    return csr_array((counts, (entities, types)), shape=shape)
