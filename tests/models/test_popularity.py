import numpy as np
import polars as pl
import pytest

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.models.popularity import PopularityScorer


@pytest.mark.parametrize("every_link", [False, True])
def test_a_hidden_fact_scores_as_on_the_graph_without_it(every_link):
    triples = np.unique(np.random.default_rng(0).integers([6, 2, 6], size=(40, 3)), axis=0).astype(np.int32)
    graph = Graph(pl.Series(list("abcdef")), ("r", "s"), triples)
    edges = directed(triples, 2)
    found = PopularityScorer(graph).scores_without(edges, Hiding(every_link=every_link))
    for edge, triple, scores in zip(edges, np.tile(triples, (2, 1)), found, strict=True):
        gone = np.sort(triples[:, ::2]) == np.sort(triple[::2]) if every_link else triples == triple
        rest = Graph(graph.entities, graph.relations, triples[~gone.all(axis=1)])
        np.testing.assert_array_equal(scores, PopularityScorer(rest).scores(edge[None, :2])[0])
