"""The inputs of PathE's runs alone, in a module of their own so that no other run loads PathE's kernels."""

from dataclasses import replace

from stage import context_file, walks_file

from pathe.graph.dataset import Dataset
from pathe.graph.walks import MinedGraph
from pathe.io.context import read_context
from pathe.io.walks import read_walks


def with_stored(dataset: Dataset, run: str, graph: str) -> Dataset:
    """The dataset with the relational context and the walks that were stored for its training graph."""
    train = dataset.train
    counts, walks = read_context(train, context_file(graph)), read_walks(train, walks_file(run))
    mined = MinedGraph(train.entities, train.relations, train.triples, train.table, stored_counts=counts, walks=walks)
    return replace(dataset, train=mined)
