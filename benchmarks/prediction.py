"""Processor time of the cases of prediction that are slow or frequent: python benchmarks/prediction.py [CASE]...

The graphs are made up, and the models are untrained, since time does not depend on the weights. Only the verbs are
used, so the script also runs on an older version.
"""

import logging
import time

import numpy as np
import polars as pl
import typer

import pathe

TRIPLE = ["head", "relation", "tail"]


def bound(rows):
    graph = pathe.load_graph(pl.DataFrame(rows, TRIPLE, orient="row"))
    settings = {"train.steps": 1, "train.validations": 1, "train.validation_triples": 4}
    return pathe.train(graph, config=settings, progress=False), graph


def star(size):
    """Everyone works at one firm, lives in one of a hundred towns and knows someone."""
    rng = np.random.default_rng(0)
    rows = [(f"p{person}", "works at", "firm") for person in range(size)]
    rows += [(f"p{person}", "lives in", f"town{town}") for person, town in enumerate(rng.integers(100, size=size))]
    return rows + [(f"p{person}", "knows", f"p{other}") for person, other in enumerate(rng.integers(size, size=size))]


def seconds(call, times=1):
    start = time.process_time()
    for _ in range(times):
        call()
    return (time.process_time() - start) / times


def warm():
    model, graph = bound(star(100))
    query = {"head": "p0", "relation": "knows"}
    calls = {"the verb": lambda: pathe.predict(model, graph, **query)}
    if hasattr(pathe, "Predictor"):
        predictor = pathe.Predictor(model, graph)
        calls["a Predictor"] = lambda: predictor.predict(**query)
    for name, call in calls.items():
        call()
        print(f"a repeated query among 200 entities, by {name}: {1000 * seconds(call, 300):.2f} ms")


def known():
    for size in 7500, 30_000:
        model, graph = bound(star(size))
        taken = seconds(lambda: pathe.predict(model, graph, relation="works at", tail="firm", include_known=True))  # noqa: B023
        print(f"known answers at a hub of {size:,} edges: {taken:.1f} s")


def relations():
    ids = np.random.default_rng(0).integers([10_000, 5000, 10_000], size=(100_000, 3))
    model, graph = bound([(f"e{head}", f"r{relation}", f"e{tail}") for head, relation, tail in ids])
    taken = seconds(lambda: pathe.predict(model, graph, head="e0", tail="e1"))
    print(f"the relation of a pair, among 5,000: {taken:.1f} s")


def discovery():
    model, graph = bound(star(300_000))
    taken = seconds(lambda: pathe.predict(model, graph, relation="lives in"))
    print(f"discovery beside a hub of 300,000 edges: {taken:.1f} s")


CASES = {case.__name__: case for case in (warm, known, relations, discovery)}


def main(cases: list[str] = typer.Argument(None)) -> None:  # noqa: B008
    logging.disable(logging.WARNING)  # that the models are no better than popularity
    for name in cases or CASES:
        CASES[name]()


if __name__ == "__main__":
    typer.run(main)
