from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import pathe

ADA = {"head": "Ada Adler", "relation": "lives in"}
QUESTIONS = [ADA, ADA | {"include_known": True}, {"head": "Ada Adler", "tail": "Leeds"}, {"relation": "lives in"}]


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_confidence_does_not_depend_on_what_else_is_listed(bridge, people, question):
    every = pathe.predict(bridge, people, **question, top=50)
    assert every["confidence"].is_between(0, 1).all() and every["confidence"].n_unique() > 2
    asked = "tail" if "relation" in question else "relation"
    few = pathe.predict(bridge, people, **question, top=2, candidates=every[asked][1:3])
    both = few.join(every, on=["head", "relation", "tail"])
    assert len(both) == 2 and both["confidence"].to_list() == pytest.approx(
        both["confidence_right"].to_list(), abs=1e-5
    )


@pytest.mark.parametrize("question", QUESTIONS)
def test_min_confidence_drops_rows_and_may_leave_none(bridge, people, question):
    every = pathe.predict(bridge, people, **question)
    least = every["confidence"].sort()[-2]
    kept = pathe.predict(bridge, people, **question, min_confidence=least)
    assert_frame_equal(kept, every.filter(pl.col("confidence") >= least))
    none = pathe.predict(bridge, people, **question, min_confidence=1, explain=True)
    assert none.is_empty() and none.drop("explanation", "paths").schema == every.schema


def test_a_model_without_one_leaves_the_column_empty(run, bridge, popularity, people, facts, tmp_path):
    for model in popularity, replace(bridge, calibrator=None):
        for rows in pathe.predict(model, people, **ADA), pathe.score(model, people, facts[:3]):
            assert rows["confidence"].dtype == pl.Float64 and rows["confidence"].is_null().all()
        with pytest.raises(pathe.PatheError, match="gives no confidence"):
            pathe.predict(model, people, **ADA, min_confidence=0.5)
    with pytest.raises(pathe.PatheError, match="from 0 to 1"):
        pathe.predict(bridge, people, **ADA, min_confidence=50)
