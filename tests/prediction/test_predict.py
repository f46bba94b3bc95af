import json
import logging
import math
from collections import Counter

import polars as pl
import pytest
import torch
from polars.testing import assert_frame_equal

import pathe
from pathe.prediction import scoring
from pathe.prediction.answers import best_columns
from pathe.prediction.frames import PRIOR_ALONE

TRIPLE = ["head", "relation", "tail"]
ADA = {"head": "Ada Adler", "relation": "lives in"}


def table(*rows, schema=TRIPLE):
    return pl.DataFrame(list(rows), schema=dict.fromkeys(schema, pl.String), orient="row")


@pytest.fixture
def path(facts, tmp_path):
    facts.write_csv(tmp_path / "facts.csv")
    return tmp_path / "facts.csv"


def test_scores_are_log_shares_among_the_new_answers(popularity, people, facts):
    rows = pathe.predict(popularity, people, head="Ada Adler", relation="works at", top=1000)
    staff = Counter(facts.filter(relation="works at")["tail"])
    others = {*facts["head"], *facts["tail"]} - {"Acme Foods"}
    total = sum(1 + staff[entity] for entity in others)
    expected = {entity: math.log((1 + staff[entity]) / total) for entity in others - {"Ada Adler"}}
    assert dict(rows.select("tail", "score").rows()) == pytest.approx(expected, abs=1e-3)
    assert rows["score"].is_sorted(descending=True) and not rows["known"].any()
    assert rows["rank"].to_list() == list(range(1, len(expected) + 1))


@pytest.mark.parametrize("top", [1, 3, 9])
def test_best_columns_equal_a_stable_sort(top):
    scores = torch.randint(4, (50, 7), generator=torch.Generator().manual_seed(top)).float().log()
    order = scores.argsort(dim=1, descending=True, stable=True)[:, :top].tolist()
    expected = {(row, column) for row in range(50) for column in order[row] if scores[row, column].isfinite()}
    assert set(zip(*best_columns(scores, top)[:2], strict=True)) == expected


@pytest.mark.parametrize("missing", TRIPLE)
def test_known_facts_are_ranked_only_on_request(model, people, missing):
    fact = {"head": "Ada Adler", "relation": "works at", "tail": "Acme Foods"}
    query = fact | {missing: None}
    new, every = (pathe.predict(model, people, **query, top=1000, include_known=known) for known in (False, True))
    assert new.filter(**fact).is_empty()
    assert every.filter(**fact)["known"].to_list() == [True]
    assert_frame_equal(every.filter(known=False).drop("rank"), new.drop("rank"))


def test_a_known_answer_scores_as_it_would_if_it_were_missing(model, facts):
    query = {"relation": "works at", "tail": "Acme Foods", "top": 1000, "include_known": True}
    fact = facts.filter(relation="works at", tail="Acme Foods").row(-1, named=True)
    stated, missing = (pathe.predict(model, graph, **query).filter(**fact) for graph in (facts, facts.remove(**fact)))
    assert (stated["known"][0], missing["known"][0]) == (True, False)
    # A fact stays in the totals of the graph's statistics. Without statistics, tests/models/bridge asks for equality.
    tolerance = 0.01 if model.model.name == "bridge" else 1e-4
    assert stated["score"][0] == pytest.approx(missing["score"][0], abs=tolerance)


def test_candidates_share_out_the_whole_score(model, people):
    rows = pathe.predict(model, people, **ADA, candidates=["Lyon", "Leeds", "Ulm", "Lyon"])
    assert sorted(rows["tail"]) == ["Leeds", "Lyon", "Ulm"]
    assert rows["score"].exp().sum() == pytest.approx(1)
    assert pathe.predict(model, people, head="Ada Adler", relation="works at", candidates=["Acme Foods"]).is_empty()


def test_relations_are_ranked_by_the_score_of_the_whole_triple(bridge, people):
    rows = pathe.predict(bridge, people, head="Ada Adler", tail="Leeds")
    assert sorted(rows["relation"]) == sorted(bridge.model.relations) and rows["score"].is_sorted(descending=True)
    assert rows["score"].to_list() == pytest.approx(
        pathe.score(bridge, people, rows.select(TRIPLE))["score"].to_list(), abs=1e-4
    )


def test_a_file_of_queries_gives_what_each_gives_alone(bridge, people, monkeypatch):
    queries = table((None, "based in", "Leeds"), ("Ada Adler", None, "Leeds"), ("Ada Adler", "speaks", None))
    alone = [pathe.predict(bridge, people, **query, top=2, explain=True) for query in queries.to_dicts()]
    monkeypatch.setattr(scoring, "MOST_QUERIES", 2)
    together = pathe.predict(bridge, people, queries=queries, top=2, explain=True)
    assert together["query"].to_list() == [1, 1, 2, 2, 3, 3]
    assert_frame_equal(together.drop("query", "paths"), pl.concat(alone).drop("paths"), abs_tol=1e-4)


def test_renamed_entities_get_the_same_scores(bridge, facts):
    renamed = facts.with_columns(pl.col("head", "tail").str.reverse())
    old = pathe.predict(bridge, facts, **ADA, top=1000)
    new = pathe.predict(bridge, renamed, head="Ada Adler"[::-1], relation="lives in", top=1000)
    new = new.with_columns(pl.col("tail").str.reverse())
    assert dict(new.select("tail", "score").rows()) == pytest.approx(dict(old.select("tail", "score").rows()), abs=1e-3)


def test_a_graph_may_use_some_of_the_relations(bridge, facts):
    some = facts.filter(pl.col("relation").is_in(["works at", "based in", "lives in"]))
    assert pathe.predict(bridge, some, **ADA)["tail"][0] == "Leeds"


@pytest.mark.parametrize(
    "query", [ADA, {"relation": "lives in", "tail": "Leeds"}, {"head": "Ada Adler", "tail": "Leeds"}]
)
def test_paths_are_facts_that_lead_from_the_head_to_the_tail(bridge, people, facts, query):
    rows = pathe.predict(bridge, people, **query, include_known=True, explain=True)
    assert rows["paths"].list.len().sum() > 0
    for row in rows.to_dicts():
        assert row["paths"] or row["explanation"] == [PRIOR_ALONE]
        for path, line in zip(row["paths"], row["explanation"], strict=False):
            here = text = row["head"]
            for head, relation, tail in path["triples"]:
                assert (head, relation, tail) in facts.rows() and here in (head, tail)
                assert (head, relation, tail) != (row["head"], row["relation"], row["tail"])
                text += f" —{relation}→ {tail}" if here == head else f" ←{relation}— {head}"
                here = tail if here == head else head
            assert (here, text) == (row["tail"], line)


def test_an_unreached_answer_rests_on_the_prior(bridge):
    islands = table(("a", "works at", "b"), ("c", "lives in", "d"))
    rows = pathe.predict(bridge, islands, head="a", relation="lives in", candidates=["d"], explain=True)
    assert rows.select("paths", "explanation").rows() == [([], [PRIOR_ALONE])]


def test_unknown_labels_are_skipped_and_counted(model, people, caplog):
    queries = table(("Nobody", "speaks", None), ("Ada Adler", "speaks", None), (None, "hums", "French"))
    with caplog.at_level(logging.WARNING):
        rows = pathe.predict(model, people, queries=queries, top=1, skip_unknown=True)
    assert rows["query"].to_list() == [2]
    assert "skipped 2 of 3 queries with an unknown label, such as 'Nobody'" in caplog.text
    assert pathe.predict(model, people, queries=queries[:1], skip_unknown=True).schema == rows.schema


def test_names_show_in_rows_and_paths_and_choose_by_type(bridge, people):
    names = table(
        ("Ada Adler", "Ada", "person"),
        ("Leeds", "Loidis", "city"),
        ("Ulm", None, "city"),
        schema=["id", "name", "type"],
    )
    rows = pathe.predict(bridge, people, head="Ada", relation="lives in", names=names, type="city", explain=True)
    assert rows.select("head", "tail", "tail_name").rows() == [
        ("Ada Adler", "Leeds", "Loidis"),
        ("Ada Adler", "Ulm", "Ulm"),
    ]
    assert "Ada —works at→ Acme Foods —based in→ Loidis" in rows["explanation"][0]
    with pytest.raises(pathe.PatheError, match=r"'cty'.*'city'"):
        pathe.predict(bridge, people, **ADA, names=names, type="cty")
    with pytest.raises(pathe.PatheError, match="'Leeds' has two types"):
        pathe.predict(bridge, people, **ADA, names=pl.concat([names, names[1].with_columns(type=pl.lit("club"))]))
    with pytest.raises(pathe.PatheError, match="'Ada' is the name of both"):
        pathe.predict(bridge, people, head="Ada", relation="speaks", names=names.with_columns(name=pl.lit("Ada")))


def test_changed_weights_are_noticed(folder, people):
    trained = pathe.load_model(folder)
    before = pathe.predict(trained, people, **ADA)["score"][0]
    for parameter in trained.model.parameters():
        parameter.data.mul_(0.5)
    assert pathe.predict(trained, people, **ADA)["score"][0] < before


def test_every_output_holds_the_same_rows(run, folder, path, tmp_path):
    command = "predict", folder, path, "--head", "Ada Adler", "--relation", "lives in", "--explain"
    printed = json.loads(run(*command, "--json").stdout)
    assert list(printed[0])[:6] == [*TRIPLE, "score", "rank", "known"]
    for ending in ("csv", "tsv", "parquet"):
        assert run(*command, "--out", tmp_path / f"out.{ending}").stdout == ""
    assert pl.read_parquet(tmp_path / "out.parquet").to_dicts() == printed
    for ending, separator in {"csv": ",", "tsv": "\t"}.items():
        written = pl.read_csv(tmp_path / f"out.{ending}", separator=separator)
        assert written.select("tail", "explanation").rows() == [
            (r["tail"], " | ".join(r["explanation"])) for r in printed
        ]
    assert "Ada Adler —works at→ Acme Foods —based in→ Leeds" in run(*command).stdout


def test_labels_stay_text(run, folder, tmp_path):
    table(("a", "works at", "[red]b\x1b[2J"), ("=1+1", "works at", "x\ny")).write_parquet(tmp_path / "odd.parquet")
    command = "predict", folder, tmp_path / "odd.parquet", "--head", "a", "--relation", "lives in"
    shown = run(*command).stdout
    assert "[red]b\\x1b[2J" in shown and "x\\ny" in shown
    run(*command, "--out", tmp_path / "out.csv")
    assert "'=1+1" in pl.read_csv(tmp_path / "out.csv")["tail"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--head Leeds", "give two of"),
        ("--head Leeds --relation speaks --tail Ulm", "give two of"),
        ("--head Leeds --queries facts.csv", "give two of"),
        ("--head Leds --relation speaks", "unknown entity 'Leds'; nearest: 'Leeds'"),
        ("--head Leeds --relation speak", "unknown relation 'speak'; nearest: 'speaks'"),
        ("--head Le\udcffds --relation speaks", "unknown entity 'Le?ds'"),
        ("--head= --relation speaks", "--head is empty"),
        ("--head Leeds --relation speaks --top 0", "--top is 0"),
        ("--relation speaks --top 100001", "at most 100,000"),
        ("--relation speaks --include-known", "pathe score"),
        ("--relation speaks --type city", "needs --names"),
        ("--relation speaks --head Leeds --head-type city", "--relation alone"),
        ("--relation speaks --out facts.csv", "would replace an input"),
        ("--relation speaks --out out.xlsx", ".parquet"),
        ("--relation speaks --out out.csv --json", "give one"),
        ("--queries facts.csv", "query 1: 3 of head, relation and tail"),
    ],
)
def test_mistakes_exit_2_with_the_cause(run, folder, path, monkeypatch, arguments, cause):
    monkeypatch.chdir(path.parent)
    result = run("predict", folder, path, *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_embeddings_are_labelled_and_follow_the_context(bridge):
    graph = table(("z", "works at", "firm"), ("a", "works at", "firm"))
    vectors = {entity: vector for entity, *vector in pathe.embed(bridge, graph).rows()}
    assert vectors["a"] == vectors["z"] != vectors["firm"]
    assert len(vectors) == 3 and len(vectors["a"]) == bridge.model.config.width


def test_the_pretrained_model_answers_explains_and_audits_with_no_training(run, path):
    asked = "--head", "Ada Adler", "--relation", "lives in", "--top", 1, "--explain", "--json"
    (row,) = json.loads(run("predict", "pretrained", path, *asked).stdout)
    assert row["tail"] == "Leeds" and row["paths"] and 0 < row["confidence"] < 1
    assert len(json.loads(run("score", "pretrained", path, "--top", 3, "--json").stdout)) == 3


def test_a_setting_holds_for_one_call(bridge, people):
    usual = pathe.predict(bridge, people, **ADA)
    assert not pathe.predict(bridge, people, **ADA, config={"model.senders": 1}).equals(usual)
    assert_frame_equal(pathe.predict(bridge, people, **ADA), usual)
