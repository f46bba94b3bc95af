"""Checkpoints as released versions wrote them. Add a folder for each new format version, and never rewrite one."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import pathe
from pathe.graph.numbering import TRIPLE
from pathe.models import MODELS
from pathe.models.checkpoint import FORMAT_VERSION

STORED = Path(__file__).parent / "stored"
CHECKPOINTS = sorted(file.parent for file in STORED.glob("format*/*/model.json"))


@pytest.mark.parametrize("folder", CHECKPOINTS, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_a_stored_checkpoint_gives_the_scores_that_it_gave(folder):
    """The .tsv beside it is what `pathe predict --queries --top 1000` wrote then."""
    then = pl.read_csv(folder.with_suffix(".tsv"), separator="\t")
    queries = folder.parent / ("pairs.csv" if "relation" in folder.name else "queries.csv")
    now = pathe.predict(folder, folder.parent / "facts.tsv", queries=queries, top=1000)
    # An entity is no longer offered as its own answer, unless the relation has such facts.
    facts = pl.read_csv(folder.parent / "facts.tsv", separator="\t", has_header=False, new_columns=list(TRIPLE))
    loops = facts.filter(pl.col("head") == pl.col("tail"))["relation"].implode()
    then = then.remove(pl.col("head") == pl.col("tail"), ~pl.col("relation").is_in(loops))
    keys = ["query", "head", "relation", "tail"]
    then, now = (table.select(*keys, "score").sort(keys) for table in (then, now))
    assert then["score"].n_unique() > 3
    assert_frame_equal(now, then, check_dtypes=False, abs_tol=1e-4)


def test_every_model_is_stored_in_the_present_format():
    described = [json.loads((folder / "model.json").read_bytes()) for folder in CHECKPOINTS]
    assert {found["model"] for found in described if found["format_version"] == FORMAT_VERSION} == set(MODELS)
