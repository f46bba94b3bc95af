import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import pathe
from pathe.graph.graph import Graph, directed
from pathe.models.confidence import Calibrator, Confidence
from pathe.models.confidence.evidence import FEATURES


@pytest.fixture(scope="module")
def graph(towns):
    return pathe.load_graph(towns).whole()


def random_scores(graph, count, seed=0):
    return 4 * torch.randn(count, graph.num_entities, generator=torch.Generator().manual_seed(seed))


def random_calibrator(seed):
    generator, general = torch.Generator().manual_seed(seed), Calibrator.general()
    one_way, both_ways = (
        {key: 0.3 * torch.randn(value.shape, generator=generator).double() for key, value in network.items()}
        for network in (general.one_way, general.both_ways)
    )
    return Calibrator(one_way=one_way, both_ways=both_ways, offsets={"knows": (0.5, -0.25, 1.0)})


def new_answers(graph, queries):
    stated = np.zeros((len(queries), graph.num_entities), bool)
    stated[graph.answers(*queries.T)] = True
    return (~stated).nonzero()


def test_evidence_describes_the_shares_among_new_answers(graph):
    queries, scores = graph.triples[::50, :2], random_scores(graph, len(graph.triples[::50]))
    owners, answers = new_answers(graph, queries)
    given = scores.clone()
    evidence = Confidence(Calibrator.general(), graph).open_evidence(queries, scores, owners, answers)
    assert torch.equal(scores, given)
    for query in range(len(queries)):
        rows, shares = evidence[owners == query], scores[query, answers[owners == query]].double().softmax(0).numpy()
        features = dict(zip(FEATURES, rows[0, 1:], strict=True))
        assert np.exp(rows[:, 0] + features["top_share"]) == pytest.approx(shares, rel=1e-4, abs=1e-12)
        assert np.exp(-features["spread"]) == pytest.approx(np.square(shares).sum(), rel=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_any_weights_keep_the_order_of_a_query(graph, seed):
    queries, scores = graph.triples[::50, :2], random_scores(graph, len(graph.triples[::50]), seed)
    owners, answers = new_answers(graph, queries)
    values = Confidence(random_calibrator(seed), graph).of_answers(queries, scores, owners, answers)
    order = np.lexsort((scores.numpy()[owners, answers], owners))
    assert (np.diff(values[order])[np.diff(owners[order]) == 0] >= 0).all()
    assert values.min() >= 0 and values.max() <= 1 and np.ptp(values) > 0.01


def test_an_answer_does_not_depend_on_what_else_is_asked(graph):
    confidence, queries = Confidence(Calibrator.general(), graph), graph.triples[::50, :2]
    scores, (owners, answers) = random_scores(graph, len(queries)), new_answers(graph, queries)
    together = confidence.of_answers(queries, scores, owners, answers)
    for row in range(0, len(owners), 97):
        query = owners[row : row + 1]
        alone = confidence.of_answers(queries[query], scores[query] + 7, np.array([0]), answers[row : row + 1])
        assert alone[0] == pytest.approx(together[row], rel=1e-4)


def test_a_stated_fact_has_the_confidence_that_it_would_have_as_a_suggestion(graph):
    calibrator, scores, both = random_calibrator(0), random_scores(graph, 2), np.arange(2)
    for place in range(0, len(graph.triples), 40):
        triple = graph.triples[place : place + 1]
        edges = directed(triple, graph.num_relations)
        stated = Confidence(calibrator, graph)
        absent = Confidence(calibrator, Graph(graph.entities, graph.relations, np.delete(graph.triples, place, axis=0)))
        hidden, new = (
            stated.hidden_evidence(edges, scores),
            absent.open_evidence(edges[:, :2], scores, both, edges[:, 2]),
        )
        assert stated.one_way(edges, hidden) == pytest.approx(
            absent.of_answers(edges[:, :2], scores, both, edges[:, 2])
        )
        assert stated.both_ways(triple, *np.split(hidden, 2)) == pytest.approx(
            absent.both_ways(triple, *np.split(new, 2))
        )


def test_offsets_follow_the_relation_by_its_label_and_side(graph):
    shifted = random_calibrator(0)
    triples = np.array([graph.triples[graph.triples[:, 1] == number][0] for number in range(graph.num_relations)])
    edges = directed(triples, graph.num_relations)
    odds = []
    for calibrator in (shifted, replace(shifted, offsets={})):
        confidence = Confidence(calibrator, graph)
        values = confidence.one_way(edges, confidence.hidden_evidence(edges, random_scores(graph, len(edges))))
        odds.append(np.log(values / (1 - values)))
    knows = np.array(graph.relations) == "knows"
    assert odds[0] - odds[1] == pytest.approx(np.append(0.5 * knows, -0.25 * knows))


def test_a_calibrator_survives_json():
    stored = json.loads(json.dumps(random_calibrator(1).to_json()))
    read = Calibrator.from_json(stored)
    assert read.to_json() == stored and read.offsets == {"knows": (0.5, -0.25, 1.0)}
    assert torch.equal(read.one_way["hidden"], random_calibrator(1).one_way["hidden"])


@pytest.mark.parametrize(
    "damage", [{"features": ["other"]}, {"offsets": {"knows": [1.0]}}, {"offsets": {"knows": [0, 0, float("nan")]}}]
)
def test_a_damaged_calibrator_is_refused(damage):
    with pytest.raises(ValueError):
        Calibrator.from_json(Calibrator.general().to_json() | damage)
