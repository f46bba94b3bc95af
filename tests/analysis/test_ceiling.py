import numpy as np
import polars as pl
import pytest

from pathe.analysis.ceiling import answer_ties, ceilings, context_classes, seen_triples
from pathe.graph.graph import directed
from pathe.graph.source import from_tables
from pathe.io.loading import load_graph


def test_the_ceiling_of_a_star():
    # b, c, d and e share a context. Asked for x's tail b, the true answers c (valid) and e (train) are no rivals.
    splits = {"train": ["apb", "apc", "apd", "xpe"], "valid": ["xpc"], "test": ["xpb", "xpz"]}
    names = ["head", "relation", "tail"]
    tables = {split: pl.DataFrame(list(map(tuple, rows)), names, orient="row") for split, rows in splits.items()}
    assert ceilings(from_tables("star", tables, is_split=True).dataset()) == pytest.approx(
        {
            "num_context_classes": 3,
            "k_median": 1.5,
            "share_k_is_1": 1 / 2,
            "ceiling_mrr_random": 7 / 8,
            "ceiling_mrr_random_tail": 3 / 4,
            "ceiling_mrr_random_head": 1,
            "ceiling_mrr_realistic": 5 / 6,
            "ceiling_hits10": 1,
        }
    )


def test_classes_and_ties_are_those_of_brute_force(towns_folder):
    dataset = load_graph(towns_folder).dataset()
    graph, counts = dataset.train, dataset.train.counts.toarray()
    alike, classes = (counts[:, None] == counts).all(axis=2), context_classes(graph)
    assert np.array_equal(classes[:, None] == classes, alike)
    facts = set(map(tuple, directed(np.concatenate(list(dataset.splits.values())), graph.num_relations).tolist()))
    edges = directed(seen_triples(dataset, "test"), graph.num_relations)
    expected = [
        1 + sum((anchor, q, e) not in facts for e in np.flatnonzero(alike[answer])) for anchor, q, answer in edges
    ]
    assert answer_ties(dataset, edges).tolist() == expected
    assert max(expected) > 1
