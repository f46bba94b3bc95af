"""Graphs that are small enough to work out on paper, and random ones against other libraries."""

import json
import warnings
from math import log2

import networkx as nx
import numpy as np
import polars as pl
import powerlaw
import pytest
import torch
from scipy.sparse import csr_array

from pathe.analysis.structure import cooccurrence
from pathe.analysis.structure.inductive import inductive_metrics
from pathe.analysis.structure.metrics import flat, measure
from pathe.analysis.structure.power_law import best_xmin
from pathe.graph.dataset import Dataset
from pathe.graph.numbering import NO_TRIPLES
from pathe.io.loading import load_graph

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def graph_of(triples):
    """From triples such as "apb", or tuples."""
    rows = [tuple(map(str, triple)) for triple in triples]
    return load_graph(pl.DataFrame(rows, ["head", "relation", "tail"], orient="row")).given


def metrics_of(triples):
    graph = graph_of(triples)
    return flat(measure(Dataset(train=graph, valid=NO_TRIPLES, test=NO_TRIPLES, entities=graph.entities)))


def check(found, **expected):
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.fixture(scope="module")
def small():
    """A triangle a, b, c with three edges between a and b and a loop at c; and apart from it, d points at e and f."""
    return metrics_of(["apb", "bpa", "aqb", "bpc", "cqa", "cqc", "dpe", "dpf"])


def test_degrees_count_parallel_edges_and_a_loop_twice(small):
    # The degrees are 4, 4, 4, 2, 1, 1, with central moments 17/9, -11/27 and 113/27.
    check(small, degree_mean=8 / 3, degree_median=3, degree_max=4, degree_share_le_2=1 / 2, out_degree_median=2)
    check(small, degree_std=17**0.5 / 3, degree_skewness=30**0.5 / 4 * -11 / 17**1.5)
    check(small, degree_kurtosis=5 / 12 * (7 * (339 / 289 - 3) + 6), degree_entropy=2 / 3 + log2(3) / 2)


def test_relations(small):
    check(small, relation_gini=1 / 8, relation_share_top_1=5 / 8, relation_share_top_3=1, density_typed=8 / 72)
    check(small, relation_degree_mean=10 / 3, relation_degree_std=2 / 3)
    tails = (5 * log2(5) + 3 * log2(3)) / 8
    check(small, relation_entropy=3 - tails, entropy_tail_given_relation=tails)
    check(small, entropy_head_given_relation=tails - 6 / 8)
    check(small, cooccurrence_mean=3, cooccurrence_entropy=0, relation_graph_density=1, metapaths_2_count=4)


def test_only_the_two_leaves_share_a_context(small):
    check(small, context_distinct_fraction=5 / 6, context_unique_fraction=4 / 6, context_class_max=2)
    check(small, context_class_entropy=log2(6) - 1 / 3, entity_relations_mean=1.5)


def test_a_loop_is_reciprocal_as_a_triple_but_not_as_a_pair(small):
    check(small, reciprocity_untyped=4 / 8, reciprocity_typed=3 / 8, reciprocity_pairs=2 / 7)
    check(small, relation_reciprocity_mean=(2 / 5 + 2 / 3) / 2, symmetry_mean=(2 / 5 + 1 / 3) / 2)
    check(small, multiplicity_mean=8 / 7, multiplicity_share_multi=1 / 7, entropy_relation_given_pair=2 / 8)


def test_a_loop_is_an_edge_but_closes_no_triangle(small):
    check(small, density_undirected=6 / 15, num_components=2, lcc_size=3, num_scc=4, lscc_fraction=1 / 2)
    check(small, clustering_mean=1 / 2, transitivity=3 / 4, assortativity=28 / 138)


def test_every_path_of_a_small_graph_is_found(small):
    # a, b and c have four each, such as a-p-b-p-c; two of c's read q, p. d has two of one relation.
    check(small, paths_per_entity_mean=16 / 6, path_coverage_2=4 / 6, path_coverage_4=3 / 6, path_coverage_8=0)
    check(small, path_nodes_mean=42 / 16, path_sequences_mean=14 / 6, path_relations_mean=1.5, metapaths_3_count=8)


def test_a_chain_has_its_distances_and_caps_its_walks():
    found = metrics_of([(n, "next", n + 1) for n in range(29)])
    check(found, diameter_lower_bound=29, paths_per_entity_mean=58 / 30)
    check(found, path_nodes_mean=(sum(range(2, 21)) + 10 * 20) / 29)
    assert found["distance_mean"] == pytest.approx(31 / 3, rel=0.03)
    assert found["reach_within_2"] == pytest.approx((29 + 28) / (30 * 29), abs=0.008)


def test_a_rare_relation_is_strictly_below_the_share():
    found = metrics_of([(n, "common", n + 1) for n in range(99)] + ["arb"])
    check(found, rare_relations_10_permille=0)
    check(metrics_of([(n, "common", n + 1) for n in range(100)] + ["arb"]), rare_relations_10_permille=1)


def test_an_inductive_split_counts_shared_labels():
    found = inductive_metrics(graph_of(["apb", "bqc", "cpd", "apd"]), graph_of(["apx", "xqy"]))
    check(found, entity_overlap=1, entity_overlap_of_train=1 / 4, entity_overlap_of_inference=1 / 3)
    check(found, degree_ratio=2 / 3, inference_relation_entropy_norm=1, inference_context_unique_fraction=1)


@pytest.mark.parametrize(
    ("triples", "undefined"),
    [
        (["apa"], "density_undirected distance_mean reach_within_2 path_nodes_mean path_sequences_mean transitivity"),
        (["apb"], "relation_entropy_norm cooccurrence_mean relation_graph_density in_out_pearson_p assortativity"),
        (["apb", "bpc", "cpd", "dpa"], "degree_skewness degree_kurtosis in_out_spearman assortativity powerlaw_alpha"),
        (["apb", "cqd"], "cooccurrence_entropy transitivity powerlaw_p_lognormal"),
        (["apb", "apc"], "degree_kurtosis powerlaw_xmin"),
        (["apa", "bqb"], "distance_std path_relations_mean"),
    ],
)
def test_what_is_undefined_is_null(small, triples, undefined):
    found = json.loads(json.dumps(metrics_of(triples), allow_nan=False))
    assert list(found) == list(small)
    assert {name: found[name] for name in undefined.split()} == dict.fromkeys(undefined.split())


@pytest.mark.parametrize("seed", range(3))
def test_random_graphs_agree_with_networkx(seed):
    rng = np.random.default_rng(seed)
    triples = (rng.random((150, 3)) ** 2 * [70, 4, 70]).astype(int).tolist()
    directed = nx.DiGraph((head, tail) for head, _, tail in triples)
    found, merged = metrics_of(triples), directed.to_undirected()
    check(found, density_undirected=nx.density(merged), assortativity=nx.degree_assortativity_coefficient(merged))
    check(found, clustering_mean=nx.average_clustering(merged), transitivity=nx.transitivity(merged))
    check(found, num_scc=nx.number_strongly_connected_components(directed), reciprocity_pairs=nx.reciprocity(directed))
    largest = merged.subgraph(max(nx.connected_components(merged), key=len))
    check(found, lcc_size=len(largest), diameter_lower_bound=nx.diameter(largest))
    assert found["distance_mean"] == pytest.approx(nx.average_shortest_path_length(largest), rel=0.02)


def test_the_thread_count_changes_nothing(towns):
    threads = torch.get_num_threads()
    try:
        torch.set_num_threads(1)
        alone = metrics_of(towns.rows())
        torch.set_num_threads(3)
        assert metrics_of(towns.rows()) == alone
    finally:
        torch.set_num_threads(threads)


@pytest.mark.parametrize(("exponent", "noise"), [(1.8, 0), (2.4, 0), (2.2, 4), (2.0, 25)])
def test_xmin_is_that_of_the_powerlaw_package(exponent, noise):
    rng = np.random.default_rng(0)
    degrees = np.concatenate([rng.zipf(exponent, 1500), rng.integers(1, noise + 2, 20 * noise)])
    with warnings.catch_warnings(action="ignore"):
        assert best_xmin(degrees) == powerlaw.Fit(degrees, discrete=True, verbose=0).xmin


def test_shared_rows_are_counted_in_blocks_and_at_hubs(monkeypatch):
    monkeypatch.setattr(cooccurrence, "_CELLS_AT_ONCE", 1000)
    rng = np.random.default_rng(0)
    left, right = (rng.integers(1, 4, (40, n)) * (rng.random((40, n)) < rng.random((40, 1))) for n in (130, 150))
    firsts, blocks = zip(*cooccurrence.shared_rows(csr_array(left), csr_array(right)), strict=True)
    assert firsts == tuple(range(0, 130, 6))
    assert np.array_equal(np.concatenate(blocks), np.sign(left).T @ np.sign(right))


def test_cooccurrence_does_not_depend_on_the_blocks(monkeypatch):
    monkeypatch.setattr(cooccurrence, "_CELLS_AT_ONCE", 1)
    # p and q share a and b; each shares b with r; s meets none.
    found = cooccurrence.cooccurrence_metrics(graph_of(["apb", "aqb", "brc", "xsy"]))
    check(found, cooccurrence_mean=4 / 6, cooccurrence_entropy=1.5, relation_graph_density=3 / 6, metapaths_2_count=2)
