import copy
import dataclasses

import numpy as np
import polars as pl
import pytest
import torch

import pathe
from pathe import PatheError
from pathe.evaluation.held_out import split_as_trained
from pathe.graph.numbering import TRIPLE, labelled
from pathe.models.sketch import Sketch

SHORT = {"train.steps": 2}


@pytest.fixture
def train(toy, monkeypatch):
    """Trains a toy that can be trained on from, and whose sketch samples few of its triples."""
    monkeypatch.setattr("pathe.models.sketch.SAMPLE_SIZE", 16)
    monkeypatch.setattr(toy, "adapted", lambda self, config, graph: copy.deepcopy(self))
    return lambda graph, config=SHORT, **options: pathe.train(graph, model="toy", config=config, **options)


def parts(trained, graph):
    dataset = split_as_trained(trained, pathe.load_graph(graph))
    return [set(labelled(dataset.context, triples).rows()) for triples in dataset.splits.values()]


@pytest.mark.parametrize("seed", range(3))
def test_a_growing_file_keeps_the_places_of_its_old_triples(train, towns, tmp_path, seed):
    facts = towns[np.random.default_rng(seed).permutation(len(towns))]
    start, before = "scratch", [set()] * 3
    for week, size in enumerate([350, 450, 450, len(towns)]):
        train(facts[:size], start=start, split_seed=week, out=tmp_path / str(week))
        start = tmp_path / str(week)
        now = parts(pathe.load_model(start), facts[:size])
        assert all(old <= new for old, new in zip(before, now, strict=True))
        assert [len(part) for part in now[1:]] == [round(size / 10)] * 2
        assert pathe.evaluate(start, facts[:size])["all"]["queries"] == 2 * len(now[2])
        before = now


def test_a_triple_of_any_earlier_training_is_never_ranked(train, towns):
    first = train(towns)
    learnt, _, tested = map(sorted, parts(first, towns))
    rest = towns.join(pl.DataFrame(learnt[:1], TRIPLE, orient="row"), on=TRIPLE, how="anti")
    third = train(rest, start=train(rest, start=first))
    with pytest.raises(PatheError, match="was trained on at least 1 of"):
        pathe.evaluate(third, rest, test=learnt[:1], assume_new=True)
    assert parts(third, rest)[2] >= set(tested)


def test_given_splits_stay_but_earlier_triples_neither_validate_nor_test(train, towns, towns_folder, caplog):
    first = train(towns)
    learnt = parts(first, towns)[0]
    valid = [tuple(line.split("\t")) for line in (towns_folder / "valid.tsv").read_text().splitlines()]
    second = train(towns_folder, start=first)
    assert second.outcome["validation"]["queries"] == 2 * sum(row not in learnt for row in valid if row[0] != "visitor")
    assert "validation triples that were trained on before" in caplog.text
    with pytest.raises(PatheError, match="was trained on at least"):
        pathe.evaluate(second, towns_folder)


def test_a_model_with_only_a_sample_goes_on_by_way_of_its_own_graph(train, towns):
    small = towns[np.random.default_rng(0).permutation(len(towns))[:400]]
    old = dataclasses.replace(train(small), ledger=None)
    with pytest.raises(PatheError, match="keeps only a sample"):
        train(towns, start=old)
    new = train(towns, start=train(small, {"train.steps": 0}, start=old))
    assert all(before <= now for before, now in zip(parts(old, small), parts(new, towns), strict=True))
    assert pathe.evaluate(new, towns)["all"]["queries"]


@pytest.mark.parametrize("rate", [0, 30])
def test_the_first_weights_are_kept_unless_they_are_beaten(train, towns, rate):
    first = train(towns, {})
    second = train(towns, {"train.steps": 4, "train.learning_rate": rate}, start=first)
    assert (second.curve[0]["step"], second.outcome["kept_step"], second.outcome["steps"]) == (0, 0, 4)
    assert second.outcome["validation"]["mrr"] == first.outcome["validation"]["mrr"]
    torch.testing.assert_close(second.model.state_dict(), first.model.state_dict(), rtol=0, atol=0)


def test_a_start_that_does_not_fit_is_refused_before_the_graph_is_read(train, towns):
    first = train(towns)
    with pytest.raises(PatheError, match=r"model\.width is 4, but the weights of `start` have 8"):
        train("missing.tsv", {"model.width": 4}, start=first)
    with pytest.raises(PatheError, match="names a popularity model"):
        train("missing.tsv", start=pathe.train(towns, model="popularity"))
    with pytest.raises(PatheError, match="starts from fresh weights"):
        pathe.train("missing.tsv", model="complex", start=first)


def test_an_overlap_with_pretraining_is_reported_and_not_refused(train, towns):
    half = pathe.load_graph(towns.filter(relation="knows")).whole()
    pretrained = dataclasses.replace(
        train(towns), sketch=None, ledger=None, pretraining={"towns": Sketch.of(half, size=1000)}
    )
    trained = train(towns, start=pretrained)
    expected = np.mean([relation == "knows" for _, relation, _ in parts(trained, towns)[2]])
    for model in pretrained, trained:
        assert pathe.evaluate(model, towns)["pretraining_overlap"] == {"towns": pytest.approx(expected, abs=0.01)}


def test_a_bridge_model_starts_from_the_pretrained_one_unless_a_setting_contradicts_it(towns):
    config = {"train.steps": 0}
    default, named, scratch = (
        pathe.train(towns, config=config, start=start) for start in (None, "pretrained", "scratch")
    )
    assert default.weights_name() == named.weights_name() != scratch.weights_name()
    assert default.pretraining and not scratch.pretraining
    assert default.outcome["validation"]["mrr"] > 2 * scratch.outcome["validation"]["mrr"]
    assert pathe.train(towns, config=config | {"model.hops": "auto", "model.fanout": 99}).pretraining
    assert not pathe.train(towns, config=config | {"model.width": 8}).pretraining
    assert not pathe.train(towns, config=config, task="relation").pretraining
    with pytest.raises(PatheError, match=r"model\.task is relation"):
        pathe.train(towns, config=config, task="relation", start="pretrained")


def test_a_bridge_model_goes_on_to_a_new_relation_and_entities(run, towns, tmp_path, write_triples):
    old = write_triples(tmp_path / "old.tsv", towns.filter(pl.col("relation") != "works at").rows())
    new, short = write_triples(tmp_path / "new.tsv", towns.rows()), ("--set", "train.steps=2")
    run("train", old, "--out", tmp_path / "model", *short)
    result = run("train", new, "--from", tmp_path / "model", "--out", tmp_path / "model", "--overwrite", *short)
    assert "step 0: validation MRR" in result.stderr
    assert "works at" in pathe.evaluate(tmp_path / "model", new, breakdown=True)["by_relation"]


def test_the_outcome_is_that_of_the_inputs_that_the_model_selects(train, toy, towns, monkeypatch):
    def select(self, graph, validate):
        self.types.data.neg_()
        return validate()

    monkeypatch.setattr(toy, "select", select)
    trained = train(towns, {})
    assert trained.outcome["validation"]["mrr"] < trained.curve[-1]["mrr"] / 2
    assert not trained.outcome["beats_popularity"]
