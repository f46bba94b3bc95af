"""How often `predict` gives the top ten of scoring every entity in full: python benchmarks/shortlist.py MODELS

MODELS is a folder that holds bridge_<benchmark> for each benchmark. Queries are a seeded sample of those of the test
split, from both ends, asked on the graph that the test split is ranked on. The reference is the same model with
model.shortlist set to all entities. Two lists agree if they hold the same answers in the same order, where answers that
the reference scores within 1e-4 of each other may change places. Times are of the processor, for each query.
"""

import time
from pathlib import Path

import numpy as np
import polars as pl
import typer

import pathe
from pathe.graph.numbering import TRIPLE, labelled
from pathe.io.benchmarks import NAMES

TOP = 10
TIE = 1e-4


def sampled_queries(dataset, count):
    context = dataset.context
    triples = labelled(context, dataset.test[dataset.test[:, ::2].max(axis=1) < context.num_entities])
    sides = [triples.with_columns(pl.lit(None, pl.String).alias(end)) for end in ("head", "tail")]
    queries = pl.concat(sides).unique(maintain_order=True)
    return queries.sample(min(count, len(queries)), seed=0)


def timed_answers(trained, graph, queries, **keywords):
    pathe.predict(trained, graph, queries=queries[:1], **keywords)
    start = time.process_time()
    rows = pathe.predict(trained, graph, queries=queries, **keywords)
    return rows, 1000 * (time.process_time() - start) / len(queries)


def agreement(given, reference):
    """The share of queries in which each given answer has, by the reference, the score of its place there."""
    own = given.drop("score").join(reference.select("query", *TRIPLE, "score"), on=["query", *TRIPLE], how="left")
    places = own.join(reference.select("query", "rank", expected="score"), on=["query", "rank"])
    agrees = ((pl.col("score") - pl.col("expected")).abs() <= TIE).fill_null(False)
    return places.group_by("query").agg(agrees.all())["score"].mean()


def main(models: Path, graph: list[str] | None = None, queries: int = 1000) -> None:
    for name in graph or [name for name in NAMES if (models / f"bridge_{name}").is_dir()]:
        trained, dataset = pathe.load_model(models / f"bridge_{name}"), pathe.load_graph(name).dataset()
        dataset = dataset.inference or dataset
        context, asked = dataset.context, sampled_queries(dataset, queries)
        given, usual = timed_answers(trained, context, asked, top=TOP)
        everyone = {"model.shortlist": context.num_entities}
        # A longer list, so that it holds the answers that tie with the tenth.
        reference, full = timed_answers(trained, context, asked, top=100 * TOP, config=everyone)
        share = agreement(given, reference)
        error = np.sqrt(share * (1 - share) / len(asked))
        print(f"{name}: {share:.1%} ± {error:.1%} of {len(asked):,} queries; {usual:.2f} ms, and {full:.2f} ms in full")


if __name__ == "__main__":
    typer.run(main)
