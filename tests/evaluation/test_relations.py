import json
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch

import pathe
from pathe.evaluation.ranking import NotANumberError, rank_relations
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.models.bridge import Bridge, BridgeConfig, relation_task
from pathe.models.bridge.propagation import propagate
from pathe.training.trainer import train_model

QUICK = {"train.steps": 40, "train.validations": 1}


def graph_of(triples, entities, count):
    labels = pl.Series(np.arange(entities)).cast(pl.String)
    return Graph(labels, tuple(map(str, range(count))), np.unique(np.array(triples, np.int32), axis=0))


def random_graph(seed, entities, count, triples):
    return graph_of(
        np.random.default_rng(seed).integers([entities, count, entities], size=(triples, 3)), entities, count
    )


def held_out(graph, size):
    triples = np.random.default_rng(0).permutation(graph.triples)
    return graph_of(triples[size:], graph.num_entities, graph.num_relations), triples[:size]


@pytest.fixture(scope="module")
def model(towns):
    return pathe.train(towns, task="relation", config=QUICK, progress=False)


@pytest.mark.parametrize("seed", range(3))
def test_relation_ranks_equal_brute_force(seed):
    facts = random_graph(seed, 8, 6, 150)
    table = torch.randint(4, (8, 8, 6), generator=torch.manual_seed(seed)).float()
    scorer = SimpleNamespace(relation_scores=lambda pairs: table[pairs[:, 0], pairs[:, 1]])
    stated, expected = set(map(tuple, facts.triples.tolist())), []
    for head, relation, tail in facts.triples.tolist():
        own, rivals = (
            table[head, tail, relation],
            [table[head, tail, r] for r in range(6) if (head, r, tail) not in stated],
        )
        expected.append(1 + sum(float(rival > own) + float(rival == own) / 2 for rival in rivals))
    ranks = rank_relations(scorer, facts.triples, facts, num_seen=7)
    assert ranks["all"].tolist() == expected
    assert (np.isnan(ranks["seen"]) == (facts.triples[:, ::2] == 7).any(1)).all()
    table[..., 0] = torch.nan
    with pytest.raises(NotANumberError):
        rank_relations(scorer, facts.triples, facts)


def test_a_hidden_triple_gets_the_logits_that_it_would_if_held_out(monkeypatch):
    graph = random_graph(0, 30, 4, 200)
    torch.manual_seed(0)
    bridge = Bridge(BridgeConfig(task="relation", hops=3, senders=8), graph.relations).eval()
    triples = np.concatenate([graph.triples[::25], graph.triples[graph.triples[:, 0] == graph.triples[:, 2]][:1]])
    hidden = bridge.scorer(graph).relation_scores_without(triples, Hiding())
    for triple, logits in zip(triples, hidden, strict=True):
        without = graph_of(graph.triples[(graph.triples != triple).any(1)], 30, 4)
        torch.testing.assert_close(
            bridge.scorer(without).relation_scores(triple[None, ::2])[0], logits, atol=1e-4, rtol=0
        )
    monkeypatch.setattr(relation_task, "find_shortlist", propagate)
    torch.testing.assert_close(
        bridge.scorer(graph).relation_scores_without(triples, Hiding()), hidden, atol=1e-4, rtol=0
    )


def test_the_bridge_model_learns_a_relation_that_only_paths_tell():
    # Every entity has the same context. Relation 2 is 0 then 1, and relation 3 is 1 then 0.
    rng, ids = np.random.default_rng(0), np.arange(500)
    first, second = rng.permutation(500), rng.permutation(500)
    targets = first, second, second[first], first[second]
    graph = graph_of(np.concatenate([np.stack([ids, 0 * ids + r, to], 1) for r, to in enumerate(targets)]), 500, 4)
    context, valid = held_out(graph, 100)
    trained = train_model(context, valid, settings=QUICK | {"model.task": "relation"})
    assert trained.outcome["validation"]["mrr"] > 0.9 > 0.7 > trained.outcome["popularity"]["mrr"]


def test_relations_of_a_random_graph_are_ranked_at_chance():
    context, valid = held_out(random_graph(1, 300, 4, 3000), 250)
    trained = train_model(context, valid, settings=QUICK | {"model.task": "relation"})
    assert trained.outcome["validation"]["mrr"] == pytest.approx((1 + 1 / 2 + 1 / 3 + 1 / 4) / 4, abs=0.06)
    assert trained.curve[-1]["loss"] > 1.2


def test_a_relation_model_is_evaluated_on_one_query_a_triple(run, towns_folder, tmp_path):
    pairs = [part for key, value in QUICK.items() for part in ("--set", f"{key}={value}")]
    assert run("train", towns_folder, "--out", tmp_path / "m", "--task", "relation", *pairs).exit_code == 0
    done = run("evaluate", tmp_path / "m", towns_folder, "--json", "--breakdown", "--ranks", tmp_path / "r.parquet")
    summary, ranks = json.loads(done.stdout), pl.read_parquet(tmp_path / "r.parquet")
    assert (summary["task"], summary["all"]["queries"], summary["seen"]["queries"]) == ("relation", 61, 60)
    assert summary["seen"]["mrr"] > 0.95 > summary["popularity"]["seen"]["mrr"]
    assert ranks["query"].to_list() == list(range(61)) and set(ranks["side"]) == {"relation"}
    assert "by_relation" in summary and "by_degree" not in summary


def test_the_relation_head_answers_a_pair(model, towns):
    fact = ("person0", "works at", "firm0")
    without = pl.DataFrame([row for row in towns.rows() if row != fact], towns.columns, orient="row")
    new = pathe.predict(model, without, head="person0", tail="firm0")
    assert new["relation"][0] == "works at" and np.exp(new["score"]).sum() == pytest.approx(1)
    assert "works at" not in pathe.predict(model, towns, head="person0", tail="firm0")["relation"]
    known = pathe.predict(model, towns, head="person0", tail="firm0", include_known=True).filter("known")
    assert known["score"].to_list() == pytest.approx([new["score"][0]], abs=1e-4)


def test_a_task_that_was_not_trained_is_refused(model, towns):
    for call in (
        lambda: pathe.predict(model, towns, head="person0", relation="knows"),
        lambda: pathe.predict(model, towns, relation="knows"),
        lambda: pathe.predict(model, towns, head="person0", tail="firm0", explain=True),
        lambda: pathe.score(model, towns),
        lambda: pathe.evaluate(model, towns, task="link"),
    ):
        with pytest.raises(pathe.PatheError, match="task='link'"):
            call()
    with pytest.raises(pathe.PatheError, match="`side`"):
        pathe.evaluate(model, towns, side="head")
    with pytest.raises(pathe.PatheError, match="did you mean relation"):
        pathe.train(towns, task="relations")
