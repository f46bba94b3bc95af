import polars as pl
import pytest

import pathe
from pathe import PatheError
from pathe.graph.numbering import labelled


def rows(path):
    return [tuple(line.split("\t")) for line in path.read_text().splitlines()]


@pytest.fixture
def model(towns_folder):
    return pathe.train(towns_folder, model="popularity")


@pytest.fixture
def ranks(tmp_path, model, towns_folder):
    def table(**options):
        pathe.evaluate(model, towns_folder, ranks=tmp_path / "ranks.parquet", **options)
        return pl.read_parquet(tmp_path / "ranks.parquet")

    return table


@pytest.mark.parametrize(
    ("name", "mrr", "seen", "every"), [("fb15k237", 0.2349, 40_876, 40_932), ("wn18rr", 0.0257, 5_848, 6_268)]
)
def test_popularity_reaches_its_known_scores(datasets, name, mrr, seen, every):
    graph = pathe.load_graph(datasets / name)
    result = pathe.evaluate(pathe.train(graph, model="popularity", config={"train.validations": 0}), graph)
    assert result["seen"]["mrr"] == pytest.approx(mrr, abs=5e-5)
    assert (result["seen"]["queries"], result["all"]["queries"]) == (seen, every)
    assert result["mirrored_share"] == pytest.approx(0.35 if name == "wn18rr" else 0, abs=0.01)


@pytest.mark.parametrize("candidates", [None, ["town0", "town1", "town2", "firm1", "person3"]])
def test_ranks_equal_those_worked_out_from_the_files(towns_folder, ranks, candidates, tmp_path, write_triples):
    train, valid, test = (rows(towns_folder / f"{name}.tsv") for name in ("train", "valid", "test"))
    facts = {*train, *valid, *test}
    among = candidates or {label for fact in facts for label in fact[::2]}
    degree = {label: sum(fact[::2].count(label) for fact in train) for label in among}
    expected = {}
    for triple in test:
        for side, end in ("head", 0), ("tail", 2):
            answers = [fact[end] for fact in train if fact[1] == triple[1]]
            score = {label: (answers.count(label), degree[label]) for label in among}
            if own := score.get(triple[end]):
                rivals = [score[e] for e in among if (*triple[:end], e, *triple[end + 1 :]) not in facts]
                expected[*triple, side] = 1 + sum((other > own) + (other == own) / 2 for other in rivals)
    found = ranks(candidates=candidates and write_triples(tmp_path / "among.txt", [(label,) for label in candidates]))
    assert {row[:4]: row[4] for row in found.select("head", "relation", "tail", "side", "rank").rows()} == expected
    assert set(found.filter(pl.col("rank_seen").is_null())["head"]) == {"stranger"}


def test_relation_and_side_select_queries_and_change_no_rank(ranks):
    expected = ranks().filter(relation="works at", side="head")
    assert len(expected) and ranks(relation="works at", side="head").equals(expected)


def test_both_splits_are_the_two_in_turn(ranks):
    assert ranks(split="valid+test").drop("query").equals(pl.concat([ranks(split="valid"), ranks()]).drop("query"))


def test_part_of_the_test_split_as_a_file_ranks_as_it_does_in_the_split(towns_folder, ranks, tmp_path, write_triples):
    part = write_triples(tmp_path / "part.tsv", rows(towns_folder / "test.tsv")[:20])
    found, every = (set(table.drop("query").rows()) for table in (ranks(test=part), ranks()))
    assert len(found) == 40 and found < every


def test_a_changed_file_is_refused_but_a_reordered_one_is_not(towns, towns_file, write_triples, tmp_path):
    model = pathe.train(towns_file, model="popularity", split_seed=3)
    before = pathe.evaluate(model, towns_file)
    assert pathe.evaluate(model, write_triples(towns_file, towns.rows()[::-1])) == before
    write_triples(towns_file, [*towns.rows(), ("newcomer", "knows", "person0")])
    with pytest.raises(PatheError, match=r"changed since training.*`test`"):
        pathe.evaluate(model, towns_file)
    new = write_triples(tmp_path / "new.tsv", [("newcomer", "lives in", "town0"), towns.row(0)])
    assert pathe.evaluate(model, towns_file, test=new)["all"]["queries"] == 2


def test_triples_that_the_model_was_trained_on_are_refused(towns_file, towns_folder):
    with pytest.raises(PatheError, match="was trained on at least"):
        pathe.evaluate(pathe.train(towns_file, model="popularity"), towns_folder)


def test_a_leak_that_the_sample_misses_gives_no_number(towns, monkeypatch):
    monkeypatch.setattr("pathe.models.sketch.SAMPLE_SIZE", 32)
    model, source = pathe.train(towns, model="popularity"), pathe.load_graph(towns)
    train = source.dataset().train
    moved = labelled(train, train.triples[~model.sketch.recognises(train, train.triples)][:3])
    rest = towns.join(moved, on=towns.columns, how="anti")
    with pytest.raises(PatheError, match="may have been trained on"):
        pathe.evaluate(model, rest, test=moved)
    assert pathe.evaluate(model, rest, test=moved, assume_new=True)["all"]["queries"] == 6
    new = [("newcomer", "lives in", "town0")]
    unrelated = towns.with_columns(pl.col("head", "tail") + "'")
    for graph in towns, labelled(train, train.triples), unrelated:
        assert pathe.evaluate(model, graph, test=new)["all"]["queries"] == 2


def test_an_inductive_graph_is_ranked_on_its_new_entities_with_sampled_negatives(towns_folder, model, write_triples):
    transductive = pathe.evaluate(model, towns_folder)
    for name in "train", "valid", "test":
        renamed = [(f"new {h}", r, f"new {t}") for h, r, t in rows(towns_folder / f"{name}.tsv")]
        write_triples(towns_folder / "inference" / f"{name}.tsv", renamed)
    write_triples(towns_folder / "test.tsv", rows(towns_folder / "test.tsv")[:3])
    result = pathe.evaluate(model, towns_folder)
    assert "sampled" not in transductive
    assert (result["all"], result["seen"]) == (transductive["all"], transductive["seen"])
    assert result["sampled"]["queries"] == result["seen"]["queries"]
    assert result["sampled"]["mrr"] > result["seen"]["mrr"]
    sides = [pathe.evaluate(model, towns_folder, side=side)["sampled"]["mrr"] for side in ("head", "tail")]
    assert sum(sides) / 2 == pytest.approx(result["sampled"]["mrr"])
