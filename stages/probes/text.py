"""A probe of the edges that are derived from an entity table, and of a bridge model that reads them."""

from typing import Any

import numpy as np
from stage import graph_folder

from pathe.graph.derived import KINDS, augment
from pathe.io.loading import load_graph
from pathe.io.storage import read_dataset, write_dataset
from probes.graphs import lowered, write_described, write_params
from probes.models import BRIEF, NARROW, Variant, observed

LARGE_SEARCH = {"pathe.graph.derived.neighbours.PRODUCTS": 2000, "pathe.graph.derived.neighbours.PRODUCTS_A_TEXT": 10}


def text() -> dict[str, Any]:
    write_dataset(load_graph(write_described()).dataset(), graph_folder("described"))
    write_params(runs={"text": {"model": NARROW, "train": BRIEF}})
    training, ranking = observed("text", "bridge", Variant(graph="described", text=True))
    found = {"training": training, "scores": ranking["scores"], "edges": _edges()}
    with lowered(LARGE_SEARCH) as limits:
        return {"text": found | {"limits": limits, "large": _edges()}}


def _edges() -> dict[str, list[int]]:
    """For each relation, its edges and the sum of their ends. A table keeps its edges, so it is read anew."""
    graph = read_dataset(graph_folder("described")).train
    derived = augment(graph, [kind for kind in KINDS if kind != "meaning"]).graph
    by_relation = {
        label: derived.triples[derived.triples[:, 1] == number] for number, label in enumerate(derived.relations)
    }
    return {
        label: [len(edges), int(np.sum(edges[:, ::2]))]
        for label, edges in by_relation.items()
        if label not in graph.relations
    }
