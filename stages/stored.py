"""The inputs of PathE's runs alone, in a module of their own so that no other run depends on it."""

from stage import context_file, walks_file

from pathe.graph.graph import Graph
from pathe.io.context import read_context
from pathe.io.walks import read_walks


def supply(triples: Graph, run: str, graph: str) -> None:
    """Hand a graph its stored relational context and walks."""
    read_context(triples, context_file(graph))
    read_walks(triples, walks_file(run))
