"""The verb `embed`: a labelled vector for each entity."""

import os
from typing import Any

import polars as pl

from pathe.io.columns import Columns
from pathe.models.checkpoint import Trained
from pathe.prediction.delivery import Out, check_out, deliver
from pathe.prediction.predictor import bind


def embed(
    model: Trained | str | os.PathLike[str], graph: Any, *, columns: Columns = None, out: Out = None
) -> pl.DataFrame | None:
    """Rows of entity, d0, d1 and so on: PathE's embedding, or the bridge model's context vector.

    out: a file to write, in place of returning the frame.
    """
    check_out(out, model, graph)
    predictor = bind(model, graph, columns)
    vectors = predictor.scorer.embeddings().cpu().numpy()
    table = pl.DataFrame(vectors, schema=[f"d{dimension}" for dimension in range(vectors.shape[1])], orient="row")
    return deliver([table.insert_column(0, predictor.graph.entities.alias("entity"))], out)
