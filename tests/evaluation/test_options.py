import numpy as np
import polars as pl
import pytest

import pathe
from pathe.evaluation.breakdown import DEGREE_BINS, binned


@pytest.fixture(scope="module")
def model(towns):
    return pathe.train(towns, config={"train.steps": 10, "train.validations": 0}, progress=False)


def test_bins_include_their_upper_ends():
    bins, names = binned(np.array([1, 2, 3, 100, 101]), DEGREE_BINS)
    assert [names[place] for place in bins] == ["1-2", "1-2", "3-5", "51-100", ">100"]


def test_the_breakdown_equals_grouping_the_ranks(run, towns_folder, tmp_path):
    pathe.train(towns_folder, model="popularity", out=tmp_path / "m")
    summary = pathe.evaluate(tmp_path / "m", towns_folder, breakdown=True, ranks=tmp_path / "ranks.parquet")
    ranks = pl.read_parquet(tmp_path / "ranks.parquet")
    for (relation,), rows in ranks.group_by("relation"):
        assert summary["by_relation"][relation]["mrr"] == pytest.approx((1 / rows["rank"]).mean())
    ends = [label for line in (towns_folder / "train.tsv").read_text().splitlines() for label in line.split("\t")[::2]]
    degrees = np.array([ends.count(row[row["side"]]) for row in ranks.iter_rows(named=True)])
    for name, low, high in (("0", 0, 0), ("6-10", 6, 10)):
        chosen = ranks["rank"].filter((degrees >= low) & (degrees <= high))
        assert summary["by_degree"][name]["queries"] == len(chosen)
        assert summary["by_degree"][name]["mrr"] == pytest.approx((1 / chosen).mean())
    assert "  lives in\n" in run("evaluate", tmp_path / "m", towns_folder, "--breakdown").stdout


def test_a_sample_of_every_entity_gives_the_full_ranking(model, towns):
    assert "sampled" not in pathe.evaluate(model, towns)
    few, every = (pathe.evaluate(model, towns, negatives=count) for count in (3, 500))
    assert every["sampled"] == pytest.approx(every["seen"])
    assert few["sampled"]["hits10"] == 1 and few["sampled"]["mrr"] > few["seen"]["mrr"]
    with pytest.raises(pathe.PatheError, match="`negatives`"):
        pathe.evaluate(model, towns, negatives=0)


def test_settings_change_one_evaluation_alone(model, towns):
    before = pathe.evaluate(model, towns)
    assert pathe.evaluate(model, towns, config={"model.shortlist": 1024}) == before
    assert pathe.evaluate(model, towns, config={"model.senders": 1, "model.fanin": 1}) != before
    assert pathe.evaluate(model, towns) == before
    for key, value in {"model.width": 16, "train.seed": 1, "model.senders": "auto", "model.shortlist": 0}.items():
        with pytest.raises(pathe.PatheError, match=key):
            pathe.evaluate(model, towns, config={key: value})
