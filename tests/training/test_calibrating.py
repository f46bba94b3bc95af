import time

import numpy as np
import polars as pl
import pytest
import torch

import pathe
from pathe.evaluation.calibration import suggestions
from pathe.graph.graph import Graph, directed
from pathe.models.confidence import Calibrator, Confidence
from pathe.training.calibrating import calibrate, calibrate_across, fit_general, reserved_seconds
from pathe.training.examples import HeldOut, draw

ENTITIES = 300


class World:
    """Each triple is a fact by a known chance, and the scores are its log odds, sharpened. A fifth are not stated."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        tastes = rng.normal(size=(2, ENTITIES, 3))
        self.logits = 1.3 * tastes[0] @ tastes[1].T - 4
        np.fill_diagonal(self.logits, -20)
        heads, tails = (rng.logistic(size=self.logits.shape) < self.logits).nonzero()
        triples, lots = np.column_stack([heads, 0 * heads, tails]).astype(np.int32), rng.random(len(heads))
        self.graph = Graph(pl.Series(map(str, range(ENTITIES))), ("likes",), triples[lots > 0.2])
        self.held_out = HeldOut(scorer=self, graph=self.graph, triples=triples[lots < 0.1])

    def confidence(self, triples):
        """The stated facts, against them and the triples that are no facts."""
        odds = 0.8 * np.exp(self.logits[triples[:, 0], triples[:, 2]])
        return odds / (1 + odds)

    def scores(self, queries):
        return torch.tensor(
            2 * np.stack([self.logits, self.logits.T])[queries[:, 1], queries[:, 0]], dtype=torch.float32
        )


@pytest.fixture(scope="module")
def dataset(towns):
    return pathe.load_graph(towns).dataset()


@pytest.fixture(scope="module")
def model(dataset):
    return pathe.train(dataset, config={"train.steps": 60}, progress=False).model


def test_a_draw_stands_for_all_items():
    importance, values = np.array([9, 3, 1, 1, 0.5, 0.2, 0]), np.array([1, 2, 3, 4, 5, 6, 100])
    rng = np.random.default_rng(0)
    totals = [values[chosen] @ weights for chosen, weights in (draw(importance, 4, rng) for _ in range(4000))]
    assert np.mean(totals) == pytest.approx(21, rel=0.03)
    chosen, weights = draw(importance, 10, rng)
    assert chosen.tolist() == list(range(6)) and (weights == 1).all()


def test_weighted_examples_stand_for_every_unstated_triple():
    world, rng = World(0), np.random.default_rng(0)
    graph, held_out = world.graph, world.held_out.triples
    chances = 1 / (1 + np.exp(-world.logits))
    known = np.concatenate([graph.triples, held_out])
    expected = (chances.sum() - chances[known[:, 0], known[:, 2]].sum()) / len(graph.triples)
    answers, triples = [], []
    for _ in range(12):
        answers.append(world.held_out.answers(300, rng))
        triples.append(world.held_out.whole(answers[-1], Calibrator.general(), 600, rng))
    for draws in (answers, triples):
        ratios = []
        for examples in draws:
            (anchors, types, ends), (facts, weights, _) = examples.edges.T, examples.labels
            assert not graph.contains(examples.edges).any()
            chance = np.stack([chances, chances.T])[types, anchors, ends]
            ratios.append((weights * chance)[~facts].sum() / weights[facts].sum())
        assert np.mean(ratios) == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("fit", [calibrate_across, fit_general])
def test_a_fit_over_some_worlds_finds_the_true_chances_in_another(fit):
    calibrator = fit([World(seed).held_out for seed in range(3)], queries=600)
    assert not calibrator.offsets
    world = World(3)
    confidence, rng = Confidence(calibrator, world.graph), np.random.default_rng(0)
    edges, values = suggestions(confidence, world, np.column_stack([np.arange(ENTITIES), np.zeros(ENTITIES, int)]), 5)
    truth = world.confidence(edges)
    assert truth.std() > 0.2
    assert np.abs(values - truth).mean() < 0.08 and abs(np.mean(values - truth)) < 0.04

    triples = rng.permutation(edges)[:200]
    both = directed(triples, 1)
    evidence = confidence.open_evidence(both[:, :2], world.scores(both[:, :2]), np.arange(400), both[:, 2])
    truth = world.confidence(triples)
    assert np.abs(confidence.both_ways(triples, *np.split(evidence, 2)) - truth).mean() < 0.08


def test_a_triple_is_learnt_with_its_twin_hidden():
    world, rng = World(0), np.random.default_rng(0)
    both_ways = np.unique(np.concatenate([world.graph.triples, world.graph.triples[:, ::-1]]), axis=0)
    hidden = []

    def scores_without(edges, hiding):
        hidden.extend(edges.tolist())
        assert hiding.mirrors == ((0, 0),)
        return world.scores(edges[:, :2])

    world.scores_without = scores_without
    graph = Graph(world.graph.entities, world.graph.relations, np.delete(both_ways, np.s_[::20], axis=0))
    held_out = HeldOut(scorer=world, graph=graph, triples=both_ways[::20])
    triples = held_out.whole(held_out.answers(200, rng), Calibrator.general(), 200, rng).edges
    twinned = triples[graph.contains(triples[:, ::-1])]
    assert 0 < len(twinned) < len(triples)
    assert sorted(hidden) == sorted(directed(twinned, 1).tolist())


def test_the_fit_is_repeatable_and_follows_the_validation_triples(dataset, model):
    first, again, other = (
        calibrate(model, dataset.train, valid, trained_on=2000).to_json()
        for valid in (dataset.valid, dataset.valid, dataset.valid[::2])
    )
    assert first == again != other


def test_a_query_of_the_wrong_type_gets_little_and_a_missing_answer_much(dataset, model):
    graph = dataset.train
    confidence = Confidence(calibrate(model, graph, dataset.valid, trained_on=2000), graph)
    lives_in = graph.relations.index("lives in")
    unanswered = graph.counts[:, [lives_in]].toarray()[:, 0] == 0
    people = graph.entities.str.starts_with("person").to_numpy()
    right, wrong = (
        suggestions(confidence, model.scorer(graph), np.insert(np.argwhere(anchors), 1, lives_in, axis=1), 1)[1]
        for anchors in (unanswered & people, ~people)
    )
    assert wrong.max() < 0.05 and np.median(right) > 0.5


def test_without_triples_or_time_the_general_calibrator_serves(dataset, model):
    general = Calibrator.general()
    assert calibrate(model, dataset.train, dataset.valid[:0], trained_on=2000) is general
    assert calibrate(model, dataset.train, dataset.valid, trained_on=2000, deadline=time.monotonic()) is general
    assert (
        calibrate(model, dataset.train, dataset.valid, trained_on=2000, deadline=time.monotonic() + 1e4) is not general
    )
    assert reserved_seconds(model, np.inf) == 0 < reserved_seconds(model, 60) < 6


def test_one_validation_triple_hardly_moves_the_calibrator(dataset, model):
    graph, queries = dataset.train, dataset.valid[:, :2]
    general, own = (
        suggestions(Confidence(calibrator, graph), model.scorer(graph), queries, 1)[1]
        for calibrator in (Calibrator.general(), calibrate(model, graph, dataset.valid[:1], trained_on=2000))
    )
    assert 0 < np.abs(own - general).mean() < 0.15


def test_other_models_get_none(dataset):
    popularity = pathe.train(dataset, model="popularity", progress=False).model
    assert calibrate(popularity, dataset.train, dataset.valid, trained_on=0) is None
    assert reserved_seconds(popularity, 60) == 0
