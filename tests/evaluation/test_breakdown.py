import numpy as np
import polars as pl
import pytest
from scipy.stats import sem

import pathe
from pathe.evaluation.ranking import metrics


@pytest.fixture
def model(towns_folder):
    return pathe.train(towns_folder, model="popularity")


def test_errors_and_groups_follow_from_the_table_of_ranks(model, towns_folder, tmp_path):
    result = pathe.evaluate(model, towns_folder, breakdown=True, ranks=tmp_path / "ranks.parquet")
    ranks = pl.read_parquet(tmp_path / "ranks.parquet").with_columns(reciprocal=1 / pl.col("rank"))
    pair = pl.concat_list("head", "tail").list.sort()
    by_pair = ranks.group_by(pair).agg((pl.col("reciprocal") - result["all"]["mrr"]).sum())["reciprocal"]
    assert result["all"]["mrr_error"] == pytest.approx(sem(by_pair) * len(by_pair) / len(ranks))
    for side in "head", "tail":
        own, found = ranks.filter(side=side)["reciprocal"], result["by_side"][side]
        assert found["mrr"] == pytest.approx(own.mean()) and found["mrr_error"] == pytest.approx(sem(own), rel=0.1)

    train = [line.split("\t") for line in (towns_folder / "train.tsv").read_text().splitlines()]
    known = np.array(
        [
            sum(r == relation and (t == tail if side == "head" else h == head) for h, r, t in train)
            for head, relation, tail, side in ranks.select("head", "relation", "tail", "side").rows()
        ]
    )
    for name, members in {"0": known == 0, "2": known == 2, "3-5": (known >= 3) & (known <= 5)}.items():
        assert result["by_support"][name]["mrr"] == pytest.approx(ranks["reciprocal"].filter(members).mean())
    assert sum(group["queries"] for group in result["by_support"].values()) == len(ranks)


def test_a_repeated_pair_narrows_no_error_and_one_pair_has_none():
    ranks, pairs = np.array([1.0, 2, 5, 9]), np.arange(4)
    assert metrics(np.tile(ranks, 3), np.tile(pairs, 3))["mrr_error"] == pytest.approx(sem(1 / ranks))
    assert metrics(np.array([1.0, 2.0]), np.array([7, 7]))["mrr_error"] is None


def test_ties_last_counts_every_rival_of_a_constant_model(towns_folder, tmp_path):
    model = pathe.train(towns_folder, model="complex", config={"train.steps": 0, "model.rank": 2})
    model.model.type_vectors.data.zero_()
    tables = []
    for ties in "realistic", "last":
        pathe.evaluate(model, towns_folder, ties=ties, negatives=8, ranks=tmp_path / "ranks.parquet")
        tables.append(pl.read_parquet(tmp_path / "ranks.parquet").select("^rank.*$"))
    assert tables[1].equals(2 * tables[0] - 1) and set(tables[1]["rank_sampled"].drop_nulls()) == {9}


def test_a_type_ranks_as_the_list_of_its_entities(run, model, towns_folder, tmp_path):
    towns = [f"town{number}" for number in range(8)]
    names = pl.DataFrame({"id": [*towns, "firm0"], "name": [*towns, "Acme"], "type": ["town"] * 8 + ["firm"]})
    asked = {"relation": "lives in", "side": "tail"}
    expected = pathe.evaluate(model, towns_folder, candidates=towns, **asked)
    assert pathe.evaluate(model, towns_folder, names=names, type="town", **asked) == expected
    with pytest.raises(pathe.PatheError, match="unknown type 'twon'; nearest: 'town'"):
        pathe.evaluate(model, towns_folder, names=names, type="twon")
    with pytest.raises(pathe.PatheError, match="needs the entities' types"):
        pathe.evaluate(model, towns_folder, type="town")


def test_a_new_relation_is_left_out_aloud_and_the_rest_is_ranked(model, towns_folder, caplog):
    before = pathe.evaluate(model, towns_folder)
    for name, line in ("train", "firm0\towns\tfirm1\n"), ("test", "firm2\towns\tfirm3\n"):
        with (towns_folder / f"{name}.tsv").open("a") as file:
            file.write(line)
    assert pathe.evaluate(model, towns_folder) == before
    assert "left out 1 of 62 test triples" in caplog.text and "'owns'" in caplog.text


def test_the_second_baseline_is_the_pretrained_model_on_the_same_queries(run, model, towns_folder, tmp_path):
    found = pathe.evaluate(model, towns_folder, relation="knows", breakdown=True)
    own = pathe.evaluate("pretrained", towns_folder, relation="knows", breakdown=True)
    assert found["pretrained"]["all"] == own["all"] and "pretrained" not in own
    assert found["by_side"]["head"]["pretrained_mrr"] == own["by_side"]["head"]["mrr"]
    model.save(tmp_path / "model")
    lines = run("evaluate", tmp_path / "model", towns_folder, "--relation", "knows", "--breakdown").stdout.splitlines()
    assert ["all", "pretrained", f"{own['all']['mrr']:.4f}"] in [line.split()[:3] for line in lines]


def test_a_folder_called_pretrained_takes_precedence(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert pathe.load_model("pretrained").model.name == "bridge"
    model.save("pretrained")
    assert pathe.load_model("pretrained").model.name == "popularity"
