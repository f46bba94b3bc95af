"""What the training graph says about each test query, and a run's ranks in the same order."""

import numpy as np
import polars as pl

from pathe.analysis.ceiling import answer_ties
from pathe.errors import PatheError
from pathe.graph.dataset import Dataset
from pathe.graph.graph import directed

_KEY = ["query", "side"]


def query_table(dataset: Dataset) -> pl.DataFrame:
    """A row for each test query of the protocol `seen`: its key in a rank file, then its covariates.

    answer_types: the kinds of edge at the answer, a relation counting once for each direction.
    k: the answer and the rivals that have the very same relational context.
    """
    graph = dataset.train
    numbers = np.flatnonzero(dataset.test[:, ::2].max(axis=1) < graph.num_entities)
    if not len(numbers):
        raise PatheError("no test triple has both its entities in the training triples, so there is no query to study")
    edges = directed(dataset.test[numbers], graph.num_relations)
    anchors, types, answers = edges.T
    return pl.DataFrame(
        {
            "query": np.tile(numbers, 2),
            "side": np.repeat(["tail", "head"], len(numbers)),
            "answer_degree": graph.degrees[answers],
            "answer_types": np.diff(graph.counts.indptr)[answers],
            "k": answer_ties(dataset, edges),
            "anchor_degree": graph.degrees[anchors],
            "relation_frequency": np.bincount(graph.triples[:, 1], minlength=graph.num_relations)[
                types % graph.num_relations
            ],
        }
    )


def aligned(queries: pl.DataFrame, ranks: pl.DataFrame, name: str) -> np.ndarray:
    """[Q]: the `seen` rank of each row of `query_table`, from the rank file called `name`."""
    ranked = ranks.drop_nulls("rank_seen").with_columns(pl.col("query").cast(pl.Int64))
    found = queries.select(_KEY).join(ranked, on=_KEY, maintain_order="left")
    if not len(found) == len(queries) == len(ranked) == found.n_unique(_KEY):
        raise PatheError(
            f"{name} ranks other queries than the graph has: {len(ranked):,} against {len(queries):,}, "
            f"with {found.n_unique(_KEY):,} in common; evaluate the run again"
        )
    return found["rank_seen"].to_numpy()
