"""The verb `score`: given triples, or the graph's own facts worst first."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.numbering import TRIPLE
from pathe.io.columns import Columns
from pathe.io.reading import describe, read_beside
from pathe.models.checkpoint import Trained, load_model
from pathe.prediction.answers import triple_rows
from pathe.prediction.delivery import Out, check_out, deliver
from pathe.prediction.evidence import evidence
from pathe.prediction.explanations import whole_paths
from pathe.prediction.labels import Labels
from pathe.prediction.names import read_names
from pathe.prediction.predictor import Predictor, bind
from pathe.progress import progress_bar

_ROWS = 1024


def score(
    model: Trained | str | os.PathLike[str],
    graph: Any,
    triples: Any = None,
    *,
    relation: str | Sequence[str] = (),
    top: int | None = None,
    skip_unknown: bool = False,
    explain: bool = False,
    names: Any = None,
    columns: Columns = None,
    out: Out = None,
    progress: bool = False,
) -> pl.DataFrame | None:
    """Score a file or frame of triples in its order, or with none audit the graph's facts, worst first.

    A triple's own edge and its mirror are hidden while it is scored. Rows hold head, relation, tail, score, rank,
    known, head_degree, tail_degree and path_found.
    relation, top: audit only the facts of these relations, and keep only so many of the worst.
    out: a file to write, or a function to hand the batches to, in place of returning one frame.
    """
    relations = [relation] if isinstance(relation, str) else list(relation or ())
    if triples is not None and (relations or top is not None):
        raise PatheError(
            "--relation and --top choose among the graph's own facts, so they go without a file of triples"
        )
    if top is not None and top < 1:
        raise PatheError(f"--top is {top}, but must be at least 1")
    check_out(out, model, graph, triples, names)
    trained = load_model(model)
    if triples is None and trained.model.memorises:
        raise PatheError(
            f"a {trained.model.name} model remembers the facts that it was trained on, so each would vouch for itself; "
            "audit with --model bridge"
        )
    predictor = bind(trained, graph, columns)
    labels = Labels(predictor.graph, None if names is None else read_names(names, predictor.graph), skip_unknown)
    if triples is None:
        asked = predictor.graph.triples
        if relations:
            asked = asked[np.isin(asked[:, 1], replace(labels, skip_unknown=False).ids(relations, "relation"))]
        if not len(asked):
            raise PatheError(f"the graph has no fact of {' or '.join(relations)}")
    else:
        asked, _ = labels.triples(read_beside(triples, predictor.graph, columns), describe(triples), "triples")
    if explain:
        whole_paths(predictor, asked[:1])  # a model that cannot explain says so before the long part
    rows = _scored(predictor, asked, progress)
    if triples is None:
        rows = rows.sort("score", maintain_order=True)[:top]

    def batches() -> Iterator[pl.DataFrame]:
        with progress_bar("explaining", progress and explain) as update:
            for start in range(0, max(1, len(rows)), _ROWS):
                part = rows[start : start + _ROWS]
                ids = part.select(TRIPLE).to_numpy()
                paths = whole_paths(predictor, ids) if explain else None
                yield labels.results(part.with_columns(**evidence(predictor, ids)), paths)
                update((start + _ROWS) / max(1, len(rows)), "")

    return deliver(batches(), out)


def _scored(predictor: Predictor, triples: np.ndarray, progress: bool) -> pl.DataFrame:
    scores, ranks = np.empty((2, len(triples)))
    with progress_bar("scoring", progress) as update:
        for batch in predictor.batches(len(triples)):
            scores[batch], ranks[batch] = predictor.whole(triples[batch])
            update(batch.stop / len(triples), "")
    return triple_rows(triples, score=scores, rank=ranks)
