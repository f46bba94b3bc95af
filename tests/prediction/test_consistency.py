"""`predict` and `score` against each other, and against the same question put another way."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import pathe
from pathe.models.bridge.scorer import BridgeScorer
from pathe.prediction import preselection

TRIPLE = ["head", "relation", "tail"]
ADA = {"head": "Ada Adler", "relation": "lives in"}


def from_both_ends(predictor, triple):
    asked = (predictor.predict(**triple | {end: None}, top=1000, include_known=True) for end in ("head", "tail"))
    return pl.concat(rows.filter(**triple) for rows in asked)


@pytest.mark.parametrize("hiding", ["mirrors", "links"])
def test_a_score_is_the_mean_of_predicting_from_both_ends(model, facts, hiding):
    """Also for a triple whose mirror is stated, and for one whose entities have another link."""
    married = facts.filter(relation="married to").row(0, named=True)
    graph = facts.remove(**married)
    predictor = pathe.Predictor(replace(model, train_config={"hiding": hiding}), graph)
    rng = np.random.default_rng(0)
    shuffled = graph.sample(8, seed=0).with_columns(pl.col("tail").gather(rng.permutation(8)))
    linked = {"head": "Ada Adler", "relation": "lives in", "tail": "Acme Foods"}
    asked = pl.concat([pl.DataFrame([married, linked]), graph.sample(4, seed=1), shuffled])
    for row in predictor.score(asked.remove(pl.col("head") == pl.col("tail"))).to_dicts():
        sides = from_both_ends(predictor, {field: row[field] for field in TRIPLE})
        assert len(sides) == 2 and row["score"] == pytest.approx(sides["score"].mean(), abs=1e-4)


def test_the_mirror_of_a_missing_triple_speaks_for_it(bridge, facts):
    married = facts.filter(relation="married to").row(0, named=True)
    graph = facts.remove(**married)
    row = pathe.score(bridge, graph, pl.DataFrame([married])).row(0, named=True)
    assert row["head_degree"] == sum((graph[end] == married["head"]).sum() for end in ("head", "tail"))
    assert row["path_found"]


@pytest.mark.parametrize("include_known", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_candidates_rescale_but_never_reorder(bridge, people, seed, include_known):
    query = {"relation": "works at", "tail": "Acme Foods", "include_known": include_known, "top": 1000}
    every = pathe.predict(bridge, people, **query)
    chosen = every["head"].sample(12, seed=seed)
    some, same = (
        pathe.predict(bridge, people, **query, candidates=chosen),
        every.filter(pl.col("head").is_in([*chosen])),
    )
    assert_frame_equal(some.drop("score", "rank"), same.drop("score", "rank"))
    assert np.ptp((some["score"] - same["score"]).to_numpy()) < 1e-5 and some["score"].max() <= 0


def test_restricting_a_discovery_only_chooses_among_its_pairs(bridge, people):
    every = pathe.predict(bridge, people, relation="lives in", top=300)
    cities = every["tail"].unique().sort()[:3]
    same = every.filter(pl.col("tail").is_in([*cities]))[:10]
    some = pathe.predict(bridge, people, relation="lives in", top=10, candidates=cities)
    assert some["priority"].to_list() == pytest.approx(same["priority"].to_list(), abs=1e-4)


def test_an_entity_is_its_own_answer_only_in_a_relation_with_loops(model, facts):
    loop = pl.DataFrame([ADA | {"tail": "Ada Adler"}])
    answers = pathe.predict(model, facts, **ADA, top=1000)
    assert "Ada Adler" not in answers["tail"]
    assert pathe.predict(model, facts, head="Ada Adler", tail="Ada Adler").is_empty()
    for graph in facts, pl.concat([facts, loop]):
        row = pathe.score(model, graph, loop).row(0, named=True)
        assert row["rank"] >= len(answers) and -np.inf < row["score"] < answers["score"][1]
    with_loops = pl.concat([facts, pl.DataFrame([{"head": "Ulm", "relation": "lives in", "tail": "Ulm"}])])
    assert "Ada Adler" in pathe.predict(model, with_loops, **ADA, top=1000)["tail"]


def staff(count):
    """One firm's people. The last few live in its city, which speaks for their working there."""
    rows = [(f"p{number:04}", "works at", "firm") for number in range(count)]
    rows += [(f"p{number:04}", "lives in", "city" if number >= count - 5 else "far") for number in range(count)]
    return pl.DataFrame([*rows, ("firm", "based in", "city")], TRIPLE, orient="row")


def test_the_stated_answers_of_a_hub_are_preselected_and_then_scored_exactly(bridge, monkeypatch):
    query, asked = {"relation": "works at", "tail": "firm", "include_known": True, "top": 5}, []
    exact = pathe.predict(bridge, staff(400), **query)
    scores_without = BridgeScorer.scores_without
    monkeypatch.setattr(preselection, "FEWEST_FINALISTS", 4)
    monkeypatch.setattr(
        BridgeScorer,
        "scores_without",
        lambda self, edges, *rest: asked.extend(edges) or scores_without(self, edges, *rest),
    )
    for count in 1600, 400:
        asked.clear()
        rows = pathe.predict(bridge, staff(count), **query)
        assert len(asked) == preselection.FOLDS * 5
    assert_frame_equal(rows, exact, abs_tol=1e-4)
    assert rows["known"].any()


def test_an_audit_hides_a_facts_twins(facts):
    twinned = pl.concat([facts, facts.filter(relation="lives in").with_columns(relation=pl.lit("resides in"))])
    model = pathe.train(twinned, model="popularity", progress=False)
    plain, twice = (pathe.score(model, graph, relation="lives in").sort(TRIPLE) for graph in (facts, twinned))
    assert twice["head_degree"].equals(plain["head_degree"]) and twice["path_found"].equals(plain["path_found"])


def test_a_predictor_gives_what_the_verbs_give_and_opens_no_file(bridge, people, facts, folder):
    predictor = pathe.Predictor(bridge, people)
    assert_frame_equal(predictor.predict(**ADA, explain=True), pathe.predict(bridge, people, **ADA, explain=True))
    assert_frame_equal(predictor.score(facts[:3]), pathe.score(bridge, people, facts[:3]))
    assert_frame_equal(predictor.embed(), pathe.embed(bridge, people))
    with pytest.raises(pathe.PatheError, match=r"opens no file.*load_model"):
        pathe.Predictor(folder, people)
    with pytest.raises(pathe.PatheError, match=r"opens no file; give `candidates` as a frame"):
        predictor.predict(**ADA, candidates="cities.txt")


def test_repeated_calls_bind_a_loaded_graph_once_and_do_not_keep_it(bridge, facts, monkeypatch):
    bound, scorer = [], type(bridge.model).scorer
    monkeypatch.setattr(
        type(bridge.model), "scorer", lambda self, graph: bound.append(weakref.ref(graph)) or scorer(self, graph)
    )
    graph, names = pathe.load_graph(facts), pl.DataFrame({"id": ["Leeds"], "name": ["Loidis"]})
    for _ in range(2):
        pathe.predict(bridge, graph, **ADA, names=names)
        pathe.score(bridge, graph, facts[:1], names=names)
    assert len(bound) == 1
    assert "tail_name" not in pathe.predict(bridge, graph, **ADA).columns
    del graph
    gc.collect()
    assert not any(reference() for reference in bound)


def test_every_verb_warns_of_a_model_that_lost_to_popularity(bridge, people, facts, caplog):
    measured = {"mrr": 0.1, "hits10": 0.2, "queries": 500}
    outcome = {"validation": measured, "popularity": measured | {"mrr": 0.3}, "beats_popularity": False}
    loser = replace(bridge, outcome=outcome)
    pathe.predict(loser, people, **ADA)
    pathe.score(loser, people, facts[:1])
    pathe.embed(loser, people)
    assert caplog.text.count("no better than popularity") == 3


def test_facts_of_a_relation_that_the_model_cannot_serve_are_left_out_aloud(popularity, facts, caplog, monkeypatch):
    monkeypatch.setattr(type(popularity.model), "relations_for", lambda self, graph: self.relations)
    new = pl.DataFrame([{"head": "Ada Adler", "relation": "visited", "tail": "Ulm"}])
    grown = pl.concat([facts, new])
    assert_frame_equal(pathe.predict(popularity, grown, **ADA), pathe.predict(popularity, facts, **ADA))
    assert "left out 1 of" in caplog.text
    assert len(pathe.score(popularity, grown, pl.concat([new, facts[:2]]))) == 2
    assert "skipped 1 of 3 triples with a relation that the model does not serve, such as 'visited'" in caplog.text
    with pytest.raises(pathe.PatheError, match="not trained on the relation 'visited'"):
        pathe.predict(popularity, grown, head="Ada Adler", relation="visited")


def test_of_many_relations_only_those_that_fit_the_pair_are_scored(bridge, people, monkeypatch):
    pair = {"head": "Ada Adler", "tail": "Leeds"}
    exact = pathe.predict(bridge, people, **pair, top=1)
    monkeypatch.setattr(preselection, "MOST_RELATIONS", 1)
    monkeypatch.setattr(preselection, "LIKELY_RELATIONS", 1)
    graph = people.whole()
    ids = np.array([[graph.entities.index_of(label) for label in pair.values()]])
    likely = preselection.likely_relations(graph, ids, np.arange(graph.num_relations), 1)
    assert [graph.relations[relation] for relation in likely.nonzero()[1]] == ["lives in"]
    assert_frame_equal(pathe.predict(bridge, people, **pair, top=1), exact, abs_tol=1e-4)
