import numpy as np
import pytest
import torch

import pathe
from pathe.prediction import discovery, scoring


def every_priority(trained, graph, label):
    """The documented formula on dense matrices, for each new pair of labels."""
    count, relation = graph.num_entities, graph.relations.index(label)
    stated = np.zeros((count, count), bool)
    stated[tuple(graph.triples[graph.triples[:, 1] == relation, ::2].T)] = True
    barred = torch.tensor(stated | np.eye(count, dtype=bool) | (stated.T & (label == "married to")))
    scorer = trained.model.scorer(graph)
    tails, heads = (
        scorer.scores(np.column_stack([np.arange(count), np.full(count, kind)]))
        .double()
        .masked_fill(mask, -np.inf)
        .softmax(1)
        .numpy()
        for kind, mask in ((relation, barred), (relation + graph.num_relations, barred.T))
    )
    as_head, as_tail = stated.sum(1) / stated.sum(), stated.sum(0) / stated.sum()
    of_head, of_tail = (as_head + as_tail @ heads) / 2, (as_tail + as_head @ tails) / 2
    joint = of_head[:, None] * tails * (of_tail[:, None] * heads).T
    labels = graph.entities.to_list()
    return {(labels[h], labels[t]): np.log(joint[h, t]) / 2 for h, t in np.argwhere(~barred.numpy())}


@pytest.mark.parametrize("relation", ["lives in", "married to"])
def test_the_search_finds_what_scoring_every_pair_finds(model, people, relation, monkeypatch):
    monkeypatch.setattr(scoring, "MOST_QUERIES", 16)
    monkeypatch.setattr(discovery, "FIRST_PAIRS", 1)
    rows = pathe.predict(model, people, relation=relation, top=30)
    expected = every_priority(model, people.whole(), relation)
    if relation == "married to":
        expected = {pair: value for pair, value in expected.items() if value >= expected[pair[::-1]]}
        best = {frozenset(pair): value for pair, value in expected.items()}.values()
        assert len({frozenset(pair) for pair in rows.select("head", "tail").rows()}) == 30
    else:
        best = expected.values()
    assert rows["priority"].to_list() == pytest.approx(sorted(best, reverse=True)[:30], abs=1e-3)
    assert not rows["known"].any()


def test_held_out_facts_are_discovered(bridge, facts):
    held = facts.filter(relation="lives in").gather_every(5)
    rows = pathe.predict(bridge, facts.join(held, on=facts.columns, how="anti"), relation="lives in", top=len(held))
    assert len(rows.join(held, on=facts.columns)) >= len(held) / 3


def test_the_mirror_of_a_fact_is_not_new(bridge, facts):
    fact = facts.filter(relation="married to").row(0, named=True)
    rows = pathe.predict(bridge, facts.remove(**fact), relation="married to", candidates=[fact["tail"]], top=1000)
    assert len(rows) > 100 and rows.filter(**fact).is_empty()


def test_both_ends_can_be_restricted(model, people):
    ends = {"head_candidates": ["Ada Adler", "Leeds"], "candidates": ["Acme Foods", "Birch Labs", "Leeds"]}
    rows = pathe.predict(model, people, relation="works at", **ends)
    expected = [("Ada Adler", "Birch Labs"), ("Ada Adler", "Leeds"), ("Leeds", "Acme Foods"), ("Leeds", "Birch Labs")]
    assert sorted(rows.select("head", "tail").rows()) == expected
    scored = pathe.score(model, people, rows.select("head", "relation", "tail"))
    assert rows["score"].to_list() == pytest.approx(scored["score"].to_list(), abs=1e-4)


def test_a_sample_of_anchors_estimates_the_same_shares(bridge, people, monkeypatch):
    bound = pathe.Predictor(bridge, people).scoring
    side = discovery.Direction(bound, bound.graph.relations.index("speaks"), most_queries=1000)
    exact = side.marginal(side.counts())
    monkeypatch.setattr(discovery, "SEEDS", 50)
    assert 0 < np.abs(side.marginal(side.counts()) - exact).sum() < 0.3


def test_a_large_graph_is_searched_from_its_likeliest_entities_and_says_so(bridge, people, monkeypatch, caplog):
    exact = pathe.predict(bridge, people, relation="lives in", top=10)
    asked, logits = [], scoring.Scoring.logits
    monkeypatch.setattr(discovery, "MOST_ENTITIES", 1)
    monkeypatch.setattr(discovery, "LARGE_CELLS", 1)
    monkeypatch.setattr(
        scoring.Scoring, "logits", lambda self, queries, **how: asked.extend(queries) or logits(self, queries, **how)
    )
    with caplog.at_level("INFO"):
        rows = pathe.predict(bridge, people, relation="lives in", top=2)
    assert "from the 16 likeliest" in caplog.text and len(asked) < people.whole().num_entities
    assert len(rows.join(exact, on=["head", "tail"])) == 2
