import numpy as np
import pytest
import torch

import pathe
from pathe.evaluation.calibration import calibration, fact_weight, reliability
from pathe.evaluation.ranking import with_facts
from pathe.graph.graph import directed
from pathe.models.confidence import Calibrator, Confidence


class Table:
    """Fixed scores for every query. It notes what it is asked."""

    def __init__(self, graph):
        shape = graph.num_entities, 2 * graph.num_relations, graph.num_entities
        self.table, self.asked = np.random.default_rng(0).normal(size=shape), []

    def scores(self, queries):
        self.asked += queries.tolist()
        return torch.tensor(self.table[queries[:, 0], queries[:, 1]], dtype=torch.float32)


def test_bins_and_error_by_hand():
    report = reliability(np.array([0.1, 0.1, 0.1, 0.1, 0.9, 1.0]), np.array([1, 0, 0, 0, 1, 0], bool), weight=3)
    low = {"suggestions": 4, "held_out": 1, "confidence": 0.1, "weighted_share": 0.5, "plain_share": 0.25}
    high = {"suggestions": 2, "held_out": 1, "confidence": 0.925, "weighted_share": 0.75, "plain_share": 0.5}
    assert report["bins"] == {"0.0-0.2": pytest.approx(low), "0.8-1.0": pytest.approx(high)}
    assert report["error"] == pytest.approx(0.6 * 0.4 + 0.4 * 0.175)


def test_no_suggestion_gives_no_error():
    assert reliability(np.empty(0), np.empty(0, bool), weight=8) == {"error": None, "bins": {}}


def test_a_held_out_fact_stands_for_those_of_the_held_out_relations(towns):
    graph = pathe.load_graph(towns).whole()
    held_out = graph.triples[graph.triples[:, 1] == graph.relations.index("lives in")][:12]
    assert fact_weight(graph, held_out) == 96 / 12


def test_suggestions_are_chosen_blindly_and_other_splits_are_passed_over(towns):
    dataset = pathe.load_graph(towns).dataset()
    graph, facts = dataset.context, with_facts(dataset.context, dataset.valid, dataset.test)
    stated, valid, test = (
        set(map(tuple, directed(triples, graph.num_relations).tolist())) for triples in dataset.splits.values()
    )
    scorer = Table(graph)
    for edge in [*sorted(valid)[::2], *sorted(test)[::2]]:
        scorer.table[edge] += 4
    report = calibration(Confidence(Calibrator.general(), graph), scorer, dataset.test, facts)

    queries = {edge[:2] for edge in stated if edge[1] % graph.num_relations in dataset.test[:, 1]}
    assert sorted(map(tuple, scorer.asked)) == sorted(queries)
    looped = {type for anchor, type, answer in stated if anchor == answer}
    best = set()
    for anchor, type in queries:
        edges = [(anchor, type, answer) for answer in np.argsort(-scorer.table[anchor, type]).tolist()]
        best.update([edge for edge in edges if edge not in stated and (edge[2] != anchor or type in looped)][:3])
    assert best & valid and best & test
    assert report["suggestions"] == len(best - valid)
    assert sum(row["held_out"] for row in report["bins"].values()) == len(best & test)
