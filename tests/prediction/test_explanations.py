from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest

import pathe
from pathe.graph.graph import Graph, directed
from pathe.graph.numbering import distinct
from pathe.models.popularity import PopularityScorer
from pathe.models.protocol import Path
from pathe.prediction import patterns
from pathe.prediction.frames import NONE_ALLOWED

TRIPLE = ["head", "relation", "tail"]
ADA = {"head": "Ada Adler", "relation": "lives in"}


def joined_pairs(edges, pattern):
    """By following every walk of the pattern that repeats no entity."""
    walks = [(source,) for source in {edge[0] for edge in edges}]
    for step in pattern:
        onward = [(source, target) for source, edge_type, target in edges if edge_type == step]
        walks = [(*walk, to) for walk in walks for source, to in onward if source == walk[-1] and to not in walk]
    return {(walk[0], walk[-1]) for walk in walks}


def random_graph(seed, entities, size):
    triples = np.random.default_rng(seed).integers([entities, 2, entities], size=(size, 3))
    return Graph(pl.Series(map(str, range(entities))), ("r", "s"), distinct(triples))


@pytest.mark.parametrize("seed", range(3))
def test_counts_equal_a_search_of_every_walk(seed):
    graph = random_graph(seed, 12, 40)
    edges, counter = directed(graph.triples, 2).tolist(), patterns.Patterns(graph)
    facts = {(head, tail) for head, relation, tail in graph.triples.tolist() if relation == 0}
    for pattern in (pattern for length in (1, 2, 3) for pattern in product(range(4), repeat=length)):
        pairs = joined_pairs(edges, pattern)
        for head, tail in sorted(pairs)[:3]:
            others = pairs - {(head, tail)}
            expected = patterns.Count(support=len(others & facts), cases=len(others), sampled=False)
            assert counter.count((head, 0, tail), pattern, (head, tail) in facts) == expected


def test_a_pattern_with_many_walks_is_sampled_and_says_so(monkeypatch):
    graph = random_graph(0, 200, 6000)
    exact = patterns.Patterns(graph).count((0, 0, 0), (1, 1), False)
    monkeypatch.setattr(patterns, "EXACT_WALKS", 1000)
    monkeypatch.setattr(patterns, "SAMPLED_WALKS", 1000)
    monkeypatch.setattr(patterns, "MOST_STEPS", 4000)
    sample = patterns.Patterns(graph).count((0, 0, 0), (1, 1), False)
    assert sample.sampled and not exact.sampled and 500 < sample.cases < exact.cases / 4
    assert sample.support / sample.cases == pytest.approx(exact.support / exact.cases, abs=0.02)


@pytest.mark.parametrize("query", [ADA, {"relation": "works at", "tail": "Acme Foods"}])
def test_each_path_has_the_count_of_its_pattern(bridge, people, facts, query):
    edges = [edge for h, r, t in facts.rows() for edge in ((h, (r, True), t), (t, (r, False), h))]
    stated = set(facts.filter(relation=query["relation"]).select("head", "tail").rows())
    rows = pathe.predict(bridge, people, **query, include_known=True, top=3, explain=True).to_dicts()
    assert any(row["paths"] for row in rows)
    for row, path in [(each, path) for each in rows for path in each["paths"]]:
        here, pattern = row["head"], []
        for head, relation, tail in path["triples"]:
            pattern.append((relation, head == here))
            here = tail if head == here else head
        others = joined_pairs(edges, pattern) - {(row["head"], row["tail"])}
        assert (path["support"], path["cases"], path["sampled"]) == (len(others & stated), len(others), False)


def test_via_and_avoid_choose_the_relations_of_paths_and_change_no_score(bridge, people, facts):
    def used(rows):
        return {triple[1] for paths in rows["paths"].to_list() for path in paths for triple in path["triples"]}

    free = pathe.predict(bridge, people, **ADA, explain=True)
    via = pathe.predict(bridge, people, **ADA, via=["works at", "based in"])
    avoiding = pathe.predict(bridge, people, **ADA, avoid="based in")
    assert used(via) == {"works at", "based in"} < used(free)
    assert used(avoiding) and "based in" not in used(avoiding)
    assert via["score"].equals(free["score"]) and via["explanation"].to_list()[-1] == [NONE_ALLOWED]
    assert used(pathe.score(bridge, people, facts[:20], via="works at")) <= {"works at"}
    with pytest.raises(pathe.PatheError, match="unknown relation 'work at'; nearest: 'works at'"):
        pathe.predict(bridge, people, **ADA, via="work at")


def explained_by(monkeypatch, facts, triple, walks, path_graph=None):
    """The row of a triple whose scorer offers these paths: {weight: entities and edge types, by label}."""
    model = pathe.train(facts, model="popularity", progress=False)
    graph = path_graph or pathe.load_graph(facts).whole()
    types = [*graph.relations, *(f"{relation} of" for relation in graph.relations)]
    paths = []
    for weight, walk in walks.items():
        ids = [types.index(label) if place % 2 else graph.entities.index_of(label) for place, label in enumerate(walk)]
        paths.append(Path(weight=weight, edges=np.array([ids[at : at + 3] for at in range(0, len(ids) - 1, 2)])))
    monkeypatch.setattr(PopularityScorer, "paths", lambda self, edges, hiding, top: [paths] * len(edges))
    monkeypatch.setattr(PopularityScorer, "path_graph", path_graph)
    head, relation, tail = triple
    rows = pathe.predict(model, facts, head=head, relation=relation, candidates=[tail], explain=True)
    return rows.row(0, named=True)


def test_a_path_through_a_hub_that_says_little_does_not_come_first(monkeypatch, towns):
    people = [(f"person{number}", "is", "human") for number in range(96)]
    facts = pl.concat([towns, pl.DataFrame(people, TRIPLE, orient="row")]).remove(head="person0", relation="lives in")
    walks = {
        3.0: ["person0", "is", "human", "is of", "person8", "lives in", "town0"],
        1.0: ["person0", "works at", "firm0", "based in", "town0"],
    }
    row = explained_by(monkeypatch, facts, ("person0", "lives in", "town0"), walks)
    assert [(path["support"], path["cases"]) for path in row["paths"]] == [(95, 95), (95, 767)]


def test_no_path_walks_an_edge_there_and_back(monkeypatch, towns):
    walks = {2.0: ["person0", "works at", "firm0", "works at of", "person0"]}
    assert explained_by(monkeypatch, towns, ("person0", "knows", "person0"), walks)["paths"] == []


def test_derived_edges_are_marked(monkeypatch, towns):
    facts = towns.remove(head="person0", relation="lives in")
    graph = pathe.load_graph(facts).whole()
    node, relation = graph.num_entities, graph.num_relations
    derived = [(graph.entities.index_of(label), relation, node) for label in ("person0", "person8")]
    path_graph = replace(
        graph,
        entities=pl.concat([graph.entities, pl.Series(["~age: 30 to 40"])]),
        relations=(*graph.relations, "~age"),
        triples=distinct(np.concatenate([graph.triples, derived])),
    )
    walks = {1.0: ["person0", "~age", "~age: 30 to 40", "~age of", "person8", "lives in", "town0"]}
    row = explained_by(monkeypatch, facts, ("person0", "lives in", "town0"), walks, path_graph)
    assert row["explanation"] == ["person0 —age (derived)→ age: 30 to 40 ←age (derived)— person8 —lives in→ town0"]
    assert row["paths"][0]["derived"] == [True, True, False]


def test_a_path_is_not_shown_again_with_an_arrow_turned(monkeypatch, towns):
    friends = pl.DataFrame([("ada", "knows", "person0"), ("person0", "knows", "ada")], TRIPLE, orient="row")
    walks = {
        2.0: ["ada", "knows", "person0", "lives in", "town0"],
        1.9: ["ada", "knows of", "person0", "lives in", "town0"],
    }
    assert (
        len(explained_by(monkeypatch, pl.concat([towns, friends]), ("ada", "lives in", "town0"), walks)["paths"]) == 1
    )


def test_an_entity_with_text_but_no_fact_is_asked_about_and_is_an_answer(facts):
    rows = [("new", "Nora New", "Works at Acme Foods in Leeds"), ("Leeds", "Leeds", None), ("Acme Foods",) * 3]
    graph = pathe.load_graph(facts, names=pl.DataFrame(rows, ["id", "name", "description"], orient="row"))
    predictor = pathe.Predictor(pathe.load_model("pretrained"), graph)
    answers = predictor.predict(head="Nora New", relation="lives in", candidates=["Leeds"], explain=True)
    assert answers["paths"][0][0]["derived"][0] and "(derived)" in answers["explanation"][0][0]
    everyone = predictor.predict(relation="works at", tail="Acme Foods", top=1000)["head"]
    assert "new" in everyone and set(everyone) <= {"new", *facts["head"], *facts["tail"]}
    assert len(predictor.score()) == len(facts)
