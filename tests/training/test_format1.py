"""Files of format 1 in stored/: two runs that were stopped after four of six steps, and a model of duplicates."""

import shutil
from pathlib import Path

import pytest

import pathe

STORED = Path(__file__).parent / "stored"
FACTS = STORED.parents[1] / "models" / "stored" / "format1" / "facts.tsv"
SCHEDULE = {"train.steps": 6, "train.validations": 2, "train.batch_size": 8}


@pytest.mark.parametrize(
    ("model", "config", "last_loss"),
    [("bridge", {"model.width": 8, "model.hidden": 4}, 4.289903), ("complex", {"model.rank": 4}, 2.885506)],
)
def test_an_interrupted_run_ends_as_it_would_have(tmp_path, model, config, last_loss):
    shutil.copy(STORED / f"{model}.resume", tmp_path)
    trained = pathe.train(FACTS, model=model, config=SCHEDULE | config, out=tmp_path / model, resume=True)
    assert [row["step"] for row in trained.curve] == [3, 6]
    assert trained.curve[-1]["loss"] == pytest.approx(last_loss, abs=1e-4)
    assert pathe.evaluate(tmp_path / model, FACTS)["all"]["queries"] == 20


def test_a_model_is_evaluated_on_the_split_that_it_had_and_told_of_its_twins(tmp_path):
    pathe.load_model(STORED / "duplicates").save(tmp_path / "saved again")
    for model in STORED / "duplicates", tmp_path / "saved again":
        result = pathe.evaluate(model, STORED / "duplicates.tsv", split="valid+test")
        assert result["all"]["mrr"] == pytest.approx(0.15170687) and result["mirrored_share"] > 0.5
