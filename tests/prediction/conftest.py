from pathlib import Path

import numpy as np
import polars as pl
import pytest

import pathe

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="package")
def facts():
    return pl.read_csv(EXAMPLES / "people.csv")


@pytest.fixture(scope="package")
def people(facts):
    return pathe.load_graph(facts)


@pytest.fixture(scope="package")
def folder(tmp_path_factory, people):
    """A briefly trained bridge model of the example graph."""
    out = tmp_path_factory.mktemp("prediction") / "model"
    settings = {"train.steps": 80, "train.batch_size": 32, "train.validations": 1, "train.hiding": "mirrors"}
    pathe.train(people, out=out, config=settings | {"model.hops": 3}, progress=False)
    return out


@pytest.fixture(scope="package")
def bridge(folder):
    return pathe.load_model(folder)


@pytest.fixture(scope="package")
def popularity(people):
    return pathe.train(people, model="popularity", progress=False)


@pytest.fixture(scope="package", params=["bridge", "popularity"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="package")
def tangle(facts):
    """Random facts over the example's relations, loops and parallel edges included."""
    rng, relations = np.random.default_rng(0), facts["relation"].unique().sort().to_list()
    rows = {(f"e{rng.integers(40)}", str(rng.choice(relations)), f"e{rng.integers(40)}") for _ in range(70)}
    rows |= {("e1", "married to", "e2"), ("e2", "married to", "e1"), ("e1", "speaks", "e2"), ("e1", "speaks", "e1")}
    return pl.DataFrame(sorted(rows), schema=facts.columns, orient="row")
