from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

import pathe
from pathe.errors import PatheError
from pathe.graph.derived import KINDS
from pathe.graph.entities import FIELDS, EntityTable
from pathe.graph.graph import directed
from pathe.graph.hiding import Hiding
from pathe.models.bridge import Bridge, BridgeConfig
from pathe.models.bridge.text import View
from pathe.training.trainer import train_model

PEOPLE, TOWNS = 240, 24
HOMES = np.random.default_rng(0).integers(TOWNS, size=PEOPLE)
FACTS = pl.DataFrame(
    {"head": [f"p{i}" for i in range(PEOPLE)], "relation": "lives in", "tail": [f"t{t}" for t in HOMES]}
)
"""Each person has one fact, which only the description gives away."""
QUICK = {"train.steps": 60, "train.validations": 1}


def table(homes=HOMES, **newcomers):
    people = {f"p{i}": home for i, home in enumerate(homes)} | newcomers
    rows = [(person, None, "person", f"born in place{home}") for person, home in people.items()]
    rows += [(f"t{town}", f"place{town}", "town", None) for town in range(TOWNS)]
    return pl.DataFrame(rows, dict.fromkeys(FIELDS, pl.String), orient="row")


def whole(**newcomers):
    return pathe.load_graph(FACTS, names=table(**newcomers)).whole()


@pytest.fixture(scope="module")
def reader():
    return pathe.train(FACTS, names=table(), start="scratch", config=QUICK, progress=False)


def untrained(graph, kinds=("mentions", "similar", "types")):
    torch.manual_seed(0)
    config = Bridge.complete(BridgeConfig(derived=kinds), graph, graph.triples[:0])
    bridge = Bridge.create(config, graph)
    for parameter in bridge.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return bridge.eval()


def test_text_answers_what_facts_cannot(reader):
    result = pathe.evaluate(reader, FACTS, names=table(), side="tail", progress=False)
    assert result["all"]["mrr"] > 0.9 > 3 * result["popularity"]["all"]["mrr"]


def test_an_entity_with_no_fact_is_asked_about_and_explained(reader, tmp_path):
    reader.save(tmp_path / "model")
    names = table(ada=7)
    rows = pathe.predict(tmp_path / "model", FACTS, names=names, head="ada", relation="lives in", top=999, explain=True)
    assert rows["tail"][0] == "t7" and "first mentions" in rows["explanation"][0][0]
    assert set(rows["tail"]) <= set(names["id"])


def test_an_entity_with_no_fact_is_an_answer_only_where_its_text_fits(reader):
    graph = reader.model.known_part(whole(ada=7, bob=8))
    ada, bob, town = (graph.entities.index_of(label) for label in ("ada", "bob", "t7"))
    shares = reader.model.scorer(graph).scores(np.array([[town, 1]]))[0]
    assert shares[ada] > shares[bob] + 2


def test_leaves_stand_in_for_entities_with_no_fact_unless_the_table_has_enough():
    def factless(view):
        facts = view.graph.triples[view.graph.triples[:, 1] == 0]
        return view.entities - len(np.unique(facts[:, ::2]))

    bare, rich = (View.of(whole(**{f"n{i}": 0 for i in range(count)}), ["mentions"]) for count in (0, 30))
    assert (factless(bare), factless(bare.with_decoys), factless(rich.with_decoys)) == (0, 16, 30)


def test_a_missing_table_is_named_and_can_be_done_without(reader):
    query = {"head": "p0", "relation": "lives in"}
    with pytest.raises(PatheError, match=r"descriptions.*no entity table"):
        pathe.predict(reader, FACTS, **query)
    with pytest.raises(PatheError, match=r"descriptions.*table has none"):
        pathe.predict(reader, FACTS, names=table().drop("description"), **query)
    assert len(pathe.predict(reader, FACTS, config={"model.derived": "none"}, **query))


def test_a_model_that_was_trained_without_a_table_ignores_one():
    graph = whole(ada=7)
    bare = replace(graph, table=None)
    bridge, queries = untrained(bare, ()), directed(graph.triples, 1)[::40, :2]
    assert bridge.known_part(graph) is graph
    assert torch.equal(bridge.scorer(graph).scores(queries), bridge.scorer(bare).scores(queries))


@pytest.mark.parametrize("every_link", [False, True])
def test_hiding_a_fact_is_holding_it_out_and_hides_no_derived_edge(every_link):
    graph = whole()
    bridge = untrained(graph)
    held_out = bridge.scorer(replace(graph, triples=graph.triples[1:]))
    hiding = Hiding(every_link=every_link)
    for edge in directed(graph.triples[:1], 1)[:, None]:
        hidden = bridge.scorer(graph).scores_without(edge, hiding)[0]
        assert hidden.shape == (graph.num_entities,)
        expected = held_out.scores_without(edge, Hiding())[0]
        assert hidden[edge[0, 2]].item() == pytest.approx(expected[edge[0, 2]].item(), abs=0.05)


def test_attribute_nodes_are_never_rivals_in_training(monkeypatch):
    graph = whole()
    bridge, rivals = untrained(graph), []
    bridge.network.register_forward_hook(lambda module, given, scored: rivals.append(scored.shortlist.entity))
    monkeypatch.setattr("pathe.models.bridge.text._DROPPING_STEPS", 0)
    bridge.config = replace(bridge.config, negatives=400)
    bridge.loss(graph, graph.triples[:8], Hiding(), np.random.default_rng(0))
    nodes = bridge.scorer(graph).path_graph.entities.str.starts_with("~").arg_true().to_numpy()
    assert len(nodes) == 2 and not np.isin(rivals[0].numpy(), nodes).any()


def test_a_kind_goes_only_if_validation_is_better_without_it():
    graph = whole()
    bridge = untrained(graph)
    worth = {"mentions": 0.25, "similar": -0.125, "types": 0}
    assert bridge.select(graph, lambda: sum(worth[kind] for kind in bridge.config.kinds)) == 0.25
    assert bridge.config.kinds == ("mentions", "types")


def test_shuffled_descriptions_are_not_used():
    homes = np.arange(PEOPLE) % TOWNS
    rows = table(np.random.default_rng(1).permutation(homes)).with_columns(type=None)
    graph = replace(whole(), table=EntityTable(rows=rows.cast(pl.String)))
    assert "mentions" not in Bridge.complete(BridgeConfig(), graph, graph.triples[:0]).kinds
    assert "mentions" in Bridge.complete(BridgeConfig(), whole(), graph.triples[:0]).kinds


def test_the_pretrained_model_reads_a_table():
    rows = pathe.predict("pretrained", FACTS, names=table(ada=7), head="ada", relation="lives in")
    assert rows["tail"][0] == "t7"


@pytest.mark.parametrize("settings", [{"derived": ("words",)}, {"derived": ("none", "types")}, {"derived": KINDS}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(PatheError):
        BridgeConfig(**settings)


def test_a_large_graph_trains_on_a_part_and_holds_one_view(monkeypatch):
    monkeypatch.setattr("pathe.models.bridge.model.MOST_CONTEXTS", 1)
    monkeypatch.setattr("pathe.models.bridge.text._MOST_EDGES_TO_COPY", 1)
    source = pathe.load_graph(FACTS, names=table())
    trained = pathe.train(source, start="scratch", config=QUICK, progress=False)
    assert pathe.evaluate(trained, source, side="tail", progress=False)["all"]["mrr"] > 0.9
    graph = whole()
    views = [View.of(graph, [kind]) for kind in ("mentions", "types")]
    assert list(graph.derived(View, dict).values()) == views[1:]


def test_an_audit_and_the_embeddings_hold_nothing_derived(reader):
    audit = pathe.score(reader, FACTS, names=table(), top=999, progress=False)
    assert sorted(audit.select("head", "relation", "tail").rows()) == sorted(FACTS.rows())
    assert set(pathe.embed(reader, FACTS, names=table())["entity"]) == set(table()["id"])


def test_an_entity_is_not_favoured_for_having_no_fact():
    """Half the answers in training are leaves that have just lost their only fact, and the table lists no other."""
    rng = np.random.default_rng(0)
    heads = [*range(300), *(300 + rng.integers(60, size=300))]
    facts = pl.DataFrame({"head": heads, "relation": "likes", "tail": 400 + rng.integers(40, size=600)}).cast(pl.String)
    graph = pathe.load_graph(facts).whole()

    def typed(*newcomers):
        ids = pl.concat([graph.entities, pl.Series(newcomers, dtype=pl.String)])
        return pathe.load_graph(facts, names=pl.DataFrame({"id": ids, "type": "thing"})).whole()

    settings = {"train.steps": 100, "train.validations": 0, "model.derived": "types"}
    model = train_model(typed(), graph.triples[:0], settings=settings).model
    known = model.known_part(typed("newcomer"))
    shares = model.scorer(known).scores(np.array([[known.entities.index_of("400"), 1]]))[0].softmax(0)
    assert shares[-1] < 0.2


def test_types_that_repeat_a_relation_are_not_used(caplog):
    names = pl.DataFrame({"id": FACTS["head"], "type": FACTS["tail"]})
    graph = pathe.load_graph(FACTS, names=names).whole()
    assert not Bridge.complete(BridgeConfig(), graph, graph.triples[:0]).kinds
    assert "repeats the relation 'lives in'" in caplog.text
