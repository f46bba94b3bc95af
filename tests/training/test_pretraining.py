import dataclasses

import numpy as np
import polars as pl
import pytest
import torch

import pathe
from pathe.models.checkpoint import shipped_folder
from pathe.training.pretraining import PretrainConfig, loop, pretrain
from pathe.training.pretraining.episodes import draw_episode


@pytest.fixture
def sources(towns):
    return {"towns": pathe.load_graph(towns).whole()}


@pytest.mark.parametrize("seed", range(8))
def test_an_episode_is_a_graph_whose_targets_leave_no_entity_bare(sources, seed):
    episode = draw_episode(list(sources.values()), 0.75, np.random.default_rng(seed))
    graph = episode.graph
    np.testing.assert_array_equal(graph.triples, np.unique(graph.triples, axis=0))
    assert graph.degrees.all() and len(np.unique(graph.triples[:, 1])) == graph.num_relations
    assert graph.contains(episode.targets).all() and (graph.degrees[episode.targets[:, ::2]] > 1).all()


def test_an_interrupted_pretraining_ends_as_an_unbroken_one(sources, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SAVE_EVERY", 0)
    monkeypatch.setattr(loop, "_calibrator", lambda *_: None)
    config = PretrainConfig(steps=4, hops=3, generated_share=0, calibration_episodes=1)
    unbroken, step, taken = pretrain(sources, config).model.state_dict(), loop._step, []

    def counted(optimiser, episode, config, number):
        taken.append(number)
        if taken == [0, 1, 2]:
            raise KeyboardInterrupt
        return step(optimiser, episode, config, number)

    monkeypatch.setattr(loop, "_step", counted)
    with pytest.raises(KeyboardInterrupt):
        pretrain(sources, config, tmp_path / "model")
    with pytest.raises(pathe.PatheError, match=r"pretrain\.seed was 0"):
        pretrain(sources, dataclasses.replace(config, seed=1), tmp_path / "model")
    pretrain(sources, config, tmp_path / "model")
    assert taken == [0, 1, 2, 2, 3]
    torch.testing.assert_close(pathe.load_model(tmp_path / "model").model.state_dict(), unbroken, rtol=0, atol=0)


def test_the_shipped_model_is_small_and_belongs_to_no_graph():
    assert sum(file.stat().st_size for file in shipped_folder().iterdir()) < 2e6
    assert pathe.load_model("pretrained").model.relations == ()


def test_the_shipped_model_finds_a_rule_and_nothing_in_a_random_graph(towns):
    assert pathe.evaluate("pretrained", towns, relation="lives in", side="tail")["all"]["mrr"] > 0.9
    noise = np.random.default_rng(0).integers([200, 4, 200], size=(4000, 3))
    ranked = pathe.evaluate("pretrained", pl.DataFrame(noise, ["head", "relation", "tail"]).cast(pl.String))["all"]
    assert ranked["mrr"] == pytest.approx(np.mean(1 / np.arange(1, 196)), abs=0.012)  # 4 standard errors


def test_training_on_begins_with_the_scores_of_the_start(sources):
    graph, start = sources["towns"], pathe.load_model("pretrained").model
    queries = graph.triples[::20, :2]
    adapted = start.adapted(start.config, graph).eval()
    assert adapted.relations == graph.relations
    torch.testing.assert_close(adapted.scorer(graph).scores(queries), start.scorer(graph).scores(queries))


@pytest.mark.parametrize("start", ["scratch", "pretrained"])
def test_a_trained_model_serves_a_relation_that_it_never_saw(towns, start):
    model = pathe.train(towns, start=start, config={"train.steps": 60, "train.validations": 0}, progress=False)
    renamed = towns.with_columns(pl.col("relation").replace("lives in", "resides in"))
    people = [f"person{number}" for number in range(0, 96, 5)]
    grown = renamed.filter(~(pl.col("head").is_in(people) & (pl.col("relation") == "resides in")))
    queries = pl.DataFrame({"head": people, "relation": "resides in"})
    answers = pathe.predict(model, grown, queries=queries, top=1)
    assert answers["tail"].to_list() == [f"town{number % 8}" for number in range(0, 96, 5)]
