import json
import logging

import numpy as np
import polars as pl
import pytest
import torch

import pathe
from pathe import PatheError
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.models.complex import ComplEx, ComplExConfig

ENTITIES, RELATIONS = 9, 3


@pytest.fixture(scope="module")
def graph():
    """It has loops, and queries with several answers."""
    triples = np.unique(np.random.default_rng(0).integers([ENTITIES, RELATIONS, ENTITIES], size=(50, 3)), axis=0)
    return Graph(pl.Series(list("abcdefghi")), ("r", "s", "t"), triples.astype(np.int32))


@pytest.fixture(scope="module")
def trained(towns):
    return pathe.train(towns, model="complex", config={"model.rank": 16, "train.steps": 100}, progress=False)


def random_model(graph, **settings):
    model = ComplEx.create(ComplExConfig(rank=4, **settings), graph)
    for table in model.parameters():
        torch.nn.init.normal_(table, std=0.6, generator=torch.Generator().manual_seed(len(table)))
    return model


def as_complex(model):
    return (torch.complex(*table.chunk(2, 1)) for table in (model.entity_vectors, model.type_vectors))


def test_scores_are_those_of_pykeen(graph):
    from pykeen.nn.modules import ComplExInteraction

    model, queries = random_model(graph), directed(graph.triples, RELATIONS)[:, :2]
    entities, types = as_complex(model)
    expected = ComplExInteraction().score_t(entities[queries[:, 0]], types[queries[:, 1]], entities)
    torch.testing.assert_close(model.scorer(graph).scores(queries), expected)


def test_the_loss_and_its_gradient_are_those_of_the_formula(graph):
    model, batch = random_model(graph, regularisation=0.07), graph.triples[::2]
    entities, types = as_complex(model)
    scores = torch.einsum("ak,qk,ek->aqe", entities, types, entities.conj()).real
    facts, losses = set(map(tuple, directed(graph.triples, RELATIONS).tolist())), []
    for anchor, asked, answer in directed(batch, RELATIONS).tolist():
        rivals = [entity for entity in range(ENTITIES) if (anchor, asked, entity) not in facts]
        odds = (scores[anchor, asked, rivals] - scores[anchor, asked, answer]).exp().sum() / (ENTITIES - len(rivals))
        cubes = torch.stack([entities[anchor], types[asked], entities[answer]]).abs().pow(3).sum()
        losses.append(odds.log1p() + 0.07 * cubes)
    found, expected = model.loss(graph, batch, Hiding(), np.random.default_rng(0)), torch.stack(losses).mean()
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(loss, list(model.parameters())) for loss in (found, expected)))


def test_a_sample_of_negatives_estimates_the_sum_over_all_entities(graph):
    # With one edge and no other term, expm1 of the loss is that sum. The edge is a loop, so both queries are alike.
    loop = Graph(graph.entities, ("r",), np.array([[0, 0, 0], [1, 0, 2], [1, 0, 3], [1, 0, 4]], np.int32))

    def odds(negatives, draws):
        model, rng = random_model(loop, negatives=negatives, regularisation=0.0), np.random.default_rng(0)
        model.type_vectors.data[:] = torch.tensor([1.0] * 4 + [0.0] * 4)
        return np.mean([model.loss(loop, loop.triples[:1], Hiding(), rng).expm1().item() for _ in range(draws)])

    assert odds(6, 400) == pytest.approx(odds(ENTITIES, 1), rel=0.08)


def test_the_defaults_learn_a_real_graph():
    graph = pathe.load_graph("kinships")
    model = pathe.train(graph, model="complex", config={"train.steps": 150}, progress=False)
    assert pathe.evaluate(model, graph, split="valid", progress=False)["all"]["mrr"] > 0.8


def test_a_checkpoint_holds_the_entities(trained, towns, tmp_path):
    trained.save(tmp_path)
    assert set(json.loads((tmp_path / "model.json").read_bytes())["entities"]) == {*towns["head"], *towns["tail"]}
    assert pathe.embed(tmp_path, towns).equals(pathe.embed(trained, towns))


def test_entities_are_matched_by_label_and_strangers_tie_at_the_mean(graph):
    model, order = random_model(graph), np.random.default_rng(1).permutation(ENTITIES + 2)
    labels = pl.concat([graph.entities, pl.Series(["x", "y"])]).gather(np.argsort(order))
    triples = np.column_stack([order[graph.triples[:, 0]], graph.triples[:, 1], order[graph.triples[:, 2]]])
    scorer = model.scorer(Graph(labels, graph.relations, np.unique(triples, axis=0)))
    own = model.scorer(graph).scores(np.array([[2, 4]]))
    found = scorer.scores(np.array([[order[2], 4], [order[-1], 4]]))[:, order]
    torch.testing.assert_close(found[:1], torch.cat([own, own.mean().expand(1, 2)], 1))
    assert found[0, -1] == found[0, -2] and not found[1].any()
    assert scorer.embeddings()[order[:ENTITIES]].equal(model.entity_vectors)
    assert scorer.embeddings()[order[ENTITIES:]].isnan().all()


def test_the_command_trains_and_ranks_held_out_strangers(run, towns_folder, tmp_path):
    arguments = "--model", "complex", "--set", "model.rank=16", "--set", "train.steps=100", "--out", tmp_path / "model"
    assert run("train", towns_folder, *arguments).exit_code == 0
    result = json.loads(run("evaluate", tmp_path / "model", towns_folder, "--json").stdout)
    assert result["all"]["queries"] == result["seen"]["queries"] + 2
    assert result["seen"]["mrr"] > result["popularity"]["seen"]["mrr"] + 0.1


def test_predictions_leave_strangers_out_aloud(trained, towns, caplog):
    grown = pathe.load_graph(towns.vstack(pl.DataFrame([("Ann", "lives in", "town0")], towns.columns, orient="row")))
    asked = {"relation": "lives in", "tail": "town1", "top": 1000}
    with caplog.at_level(logging.WARNING, "pathe"):
        assert pathe.predict(trained, grown, **asked).equals(pathe.predict(trained, towns, **asked))
    assert "never saw 1 of the graph's 121 entities, such as 'Ann'" in caplog.text
    assert pathe.embed(trained, grown).equals(pathe.embed(trained, towns))
    with pytest.raises(PatheError, match="unknown entity 'Ann'"):
        pathe.predict(trained, grown, head="Ann", relation="works at")


def test_a_graph_of_new_entities_is_refused(trained, towns):
    other = towns.with_columns(pl.col("head", "tail") + " too")
    with pytest.raises(PatheError, match="which are inductive"):
        pathe.embed(trained, other)
    with pytest.raises(PatheError, match="which are inductive"):
        pathe.evaluate(trained, other[5:], test=other[:5], progress=False)


def test_known_facts_are_not_audited_and_are_scored_with_a_warning(trained, towns, caplog):
    with pytest.raises(PatheError, match="vouch for itself"):
        pathe.score(trained, towns)
    with caplog.at_level(logging.WARNING, "pathe"):
        assert pathe.score(trained, towns, towns[:3])["score"].is_finite().all()
    assert caplog.text.count("cannot forget a fact") == 1
