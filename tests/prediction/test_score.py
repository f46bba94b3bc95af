from itertools import product

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import pathe

TRIPLE = ["head", "relation", "tail"]


def less(facts, head, relation, tail):
    """The facts without this one and its mirror."""
    rest = facts.remove(head=head, relation=relation, tail=tail)
    return rest.remove(head=tail, relation=relation, tail=head) if relation == "married to" else rest


@pytest.fixture(scope="module")
def without_statistics(people):
    settings = {"model.statistics": False, "train.steps": 20, "train.validations": 1, "train.hiding": "mirrors"}
    return pathe.train(people, start="scratch", config=settings, progress=False)


@pytest.mark.parametrize(
    ("model", "graph"), [*product(["popularity", "without_statistics"], ["facts", "tangle"]), ("bridge", "facts")]
)
def test_a_fact_scores_the_same_whether_or_not_it_is_in_the_graph(model, graph, request):
    # In the statistics that describe its relation as a whole, a fact still counts as one of many.
    tolerance = 0.1 if model == "bridge" else 1e-4
    model, facts = request.getfixturevalue(model), request.getfixturevalue(graph)
    audit, compared = pathe.score(model, facts), set()
    chosen = pl.concat([audit.group_by("relation").head(2).select(TRIPLE), audit.filter(head="e1").select(TRIPLE)])
    for fact in chosen.to_dicts():
        rest = less(facts, **fact)
        if {fact["head"], fact["tail"]} <= {*rest["head"], *rest["tail"]}:
            stated, missing = audit.filter(**fact), pathe.score(model, rest, pl.DataFrame([fact]))
            assert (stated["known"][0], missing["known"][0]) == (True, False)
            assert_frame_equal(stated.drop("known", "rank"), missing.drop("known", "rank"), abs_tol=tolerance)
            compared.add(fact["relation"])
    assert {"married to", "speaks", "lives in"} <= compared


def test_the_score_is_the_mean_of_both_directions(model, people):
    fact = {"head": "Ada Adler", "relation": "lives in", "tail": "York"}
    sides = [pathe.predict(model, people, **fact | {end: None}, top=1000).filter(**fact) for end in ("head", "tail")]
    whole = pathe.score(model, people, pl.DataFrame([fact]))
    assert whole["score"][0] == pytest.approx(pl.concat(sides)["score"].mean(), abs=1e-4)


def test_the_audit_lists_every_fact_worst_first_and_finds_a_planted_one(bridge, facts):
    planted = {"head": "Ada Adler", "relation": "lives in", "tail": "Porto"}
    damaged = pl.concat([facts, pl.DataFrame([planted])])
    audit = pathe.score(bridge, damaged)
    assert audit["score"].is_sorted() and sorted(audit.select(TRIPLE).rows()) == sorted(damaged.rows())
    worst = pathe.score(bridge, damaged, relation="lives in", top=10, explain=True)
    assert worst.select(TRIPLE).rows() == audit.filter(relation="lives in").select(TRIPLE).rows()[:10]
    assert len(worst.filter(**planted)) == 1


def test_evidence_equals_a_search_of_the_other_facts(popularity, tangle):
    entities = sorted({*tangle["head"], *tangle["tail"]})
    asked = [*tangle.rows(), *product(entities[:8], ["speaks"], entities[8:16])]
    rows = pathe.score(popularity, tangle, pl.DataFrame(asked, schema=TRIPLE, orient="row"))
    assert rows.select(TRIPLE).rows() == asked
    for row in rows.remove(pl.col("head") == pl.col("tail")).to_dicts():
        pairs = less(tangle, *(row[field] for field in TRIPLE)).select("head", "tail").rows()
        pairs += [pair[::-1] for pair in pairs]
        reached = {row["head"]}
        for _ in range(3):
            reached |= {target for source, target in pairs if source in reached}
        assert row["path_found"] == (row["tail"] in reached)
        for end in ("head", "tail"):
            assert row[f"{end}_degree"] == sum(source == row[end] for source, _ in pairs)
    assert rows["path_found"].n_unique() == 2


def test_a_model_that_memorises_refuses_to_audit(popularity, people, facts, monkeypatch):
    monkeypatch.setattr(type(popularity.model), "memorises", True, raising=False)
    with pytest.raises(pathe.PatheError, match="vouch for itself"):
        pathe.score(popularity, people)
    assert len(pathe.score(popularity, people, facts[:2])) == 2


def test_unknown_triples_are_refused_or_skipped(bridge, people, facts):
    asked = pl.concat([facts[:1].with_columns(tail=pl.lit("Leds")), facts[:1]])
    with pytest.raises(pathe.PatheError, match=r"'Leds'.*'Leeds'"):
        pathe.score(bridge, people, asked)
    with pytest.raises(pathe.PatheError, match="no triples"):
        pathe.score(bridge, people, asked.clear())
    rows = pathe.score(bridge, people, asked, skip_unknown=True, explain=True)
    assert rows.select(TRIPLE).rows() == facts[:1].rows()
    assert pathe.score(bridge, people, asked[:1], skip_unknown=True, explain=True).schema == rows.schema


def test_every_row_of_a_labelled_table_is_scored(popularity, people, facts):
    claims = facts[:2].with_columns(label=pl.Series([1, 0]))
    assert pathe.score(popularity, people, claims).select(TRIPLE).rows() == facts[:2].rows()


def test_the_triples_and_the_results_may_lie_in_the_graphs_folder(towns, towns_folder):
    model = pathe.train(towns_folder, model="popularity", progress=False)
    towns[:3].write_csv(towns_folder / "claims.csv")
    for _ in range(2):
        pathe.score(model, towns_folder, towns_folder / "claims.csv", out=towns_folder / "scored.csv")
    assert len(pl.read_csv(towns_folder / "scored.csv")) == 3
