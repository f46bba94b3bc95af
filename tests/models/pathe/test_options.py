"""Every option, trained briefly on UMLS and judged on its validation split."""

import pytest

import pathe
from pathe.models.pathe import PathE, PathEConfig

MODEL = {"embedding_dim": 32, "dim_feedforward": 32, "paths_per_entity": 2, "walk_steps": 3, "ent_aggregation": "avg"}
TRAIN = {"steps": 120, "batch_size": 128, "learning_rate": 0.01, "validations": 0}


@pytest.fixture(scope="module")
def umls():
    return pathe.load_graph("umls")


def trained(graph, settings, **train):
    return pathe.train(graph, model="pathe", config={"model": MODEL | settings, "train": TRAIN | train}, progress=False)


def validated(model, graph, **options):
    return pathe.evaluate(model, graph, split="valid", progress=False, **options)


@pytest.mark.parametrize(
    "settings",
    [
        {"node_projector": "GCN"},
        {"ent_aggregation": "transformer", "num_agg_layers": 2, "num_encoder_layers": 2},
        {"ent_aggregation": "single_query"},
        {"ent_aggregation": "recurrent"},
        {"ent_aggregation": "laf"},
        {"context_heads": 2, "num_negatives": 32},
        {"positions": "left_to_right"},
        {"positions": "none"},
        {"loss": "bce"},
        {"loss": "nssa"},
        {"muon": True},
        {"loss_weight": 0.5},
        {"task": "relation"},
        {"task": "relation", "label_smoothing": 0.1},
        {"task": "relation", "class_weights": True},
        {"task": "relation", "context_heads": 2},
    ],
    ids=str,
)
def test_an_option_learns_to_beat_popularity(umls, settings):
    model = trained(umls, settings)
    for task in model.model.tasks:
        result = validated(model, umls, task=task)
        assert result["seen"]["mrr"] > result["popularity"]["seen"]["mrr"]


def test_an_evaluation_may_read_other_walks_and_more_of_them(umls):
    model = trained(umls, {"ent_aggregation": "recurrent", "context_heads": 2, "task": "relation"}, steps=20)
    changes = [{}, {"paths_per_entity": 5}, {"walk_seed": 1}]
    assert len({validated(model, umls, config={"model": change})["seen"]["mrr"] for change in changes}) == 3


@pytest.mark.parametrize("projector", ["dummy", "GCN"])
def test_muon_takes_no_table_and_no_output_layer(projector):
    config = PathEConfig(muon=True, node_projector=projector, ent_aggregation="laf")
    shapes = {size for matrix in PathE(config, tuple("abcdefg")).matrices() for size in matrix.shape}
    assert {64, 256} <= shapes and shapes.isdisjoint({1, 4, 7, 8, 21})
