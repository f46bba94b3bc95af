"""PathE's walks as Parquet."""

import dataclasses
import os

import numpy as np
import pyarrow as pa

from pathe.graph.graph import Graph
from pathe.graph.walks import Mining, Walks, mine_walks
from pathe.io.stamped import read_stamped, write_stamped

_CONTENT = "walks"


def write_walks(graph: Graph, mining: Mining, path: str | os.PathLike[str]) -> Walks:
    """One row for each walk: lists of its `entities`, its `relations`, and its `triples` as rows of the graph's."""
    walks = mine_walks(graph, mining)
    heads, relations, tails = (column[walks.hops] for column in graph.triples.T)
    entities = np.insert(tails, walks.starts[:-1], heads[walks.starts[:-1]])
    columns = {
        "entities": pa.LargeListArray.from_arrays(walks.starts + np.arange(len(walks) + 1), entities),
        "relations": pa.LargeListArray.from_arrays(walks.starts, relations),
        "triples": pa.LargeListArray.from_arrays(walks.starts, walks.hops),
    }
    write_stamped(graph, path, _CONTENT, columns, dataclasses.asdict(mining))
    return walks


def read_walks(graph: Graph, path: str | os.PathLike[str]) -> Walks:
    """The walks that were stored for the graph, which may have gained entities without triples."""
    table, settings = read_stamped(graph, path, _CONTENT)
    lists = table["triples"].combine_chunks()
    return Walks(Mining(**settings), np.array(lists.offsets), np.array(lists.values))
