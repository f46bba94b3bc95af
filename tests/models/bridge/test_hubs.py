"""Everyone lives in their company's city, and three companies have hundreds of staff."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import pathe
from pathe.graph.relabel import entity_ids, with_relations

FACTS = pl.read_csv(Path(__file__).with_name("hubs.csv.gz"))


@pytest.fixture(scope="module")
def without_statistics():
    """A model of the kind that format 1 stores."""
    settings = {"model.statistics": False, "train.steps": 250, "train.validations": 0, "train.cold_share": 0}
    return pathe.train(FACTS, start="scratch", config=settings, progress=False)


@pytest.fixture(scope="module")
def with_a_giant():
    staff = pl.DataFrame({"head": [f"x{number}" for number in range(100_000)]})
    parts = [
        pl.DataFrame({"head": ["coX"], "relation": ["based in"], "tail": ["cityX"]}),
        staff.with_columns(relation=pl.lit("works at"), tail=pl.lit("coX")),
        staff[:60_000].with_columns(relation=pl.lit("lives in"), tail=pl.lit("cityX")),
    ]
    return pl.concat([FACTS, *parts])


def staff_of(facts, company):
    return set(facts.filter(relation="works at", tail=company)["head"])


@pytest.mark.parametrize("number", range(3))
def test_the_quick_ranking_reaches_the_staff_of_a_large_company(without_statistics, number):
    model = without_statistics.model
    graph = with_relations(pathe.load_graph(FACTS).whole(), model.relations)
    query = np.array([[*entity_ids(graph, [f"city{number}"]), graph.relations.index("lives in") + graph.num_relations]])
    scores = model.scorer(graph).scores(query)
    scores[graph.answers(*query.T)] = -np.inf
    assert set(graph.entities.gather(scores[0].topk(10).indices.numpy())) <= staff_of(FACTS, f"co{number}")


@pytest.mark.parametrize("pretrained", [False, True])
def test_answers_behind_a_hub_of_a_hundred_thousand_edges_are_found(without_statistics, with_a_giant, pretrained):
    model = "pretrained" if pretrained else without_statistics
    answers = pathe.predict(model, with_a_giant, relation="lives in", tail="cityX")
    assert len(answers) == 10 and set(answers["head"]) <= staff_of(with_a_giant, "coX")
