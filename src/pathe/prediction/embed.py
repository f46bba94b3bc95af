"""The verb `embed`: a labelled vector for each entity."""

from typing import Any

import polars as pl

from pathe.io.columns import Columns
from pathe.prediction.delivery import Out, check_out, deliver
from pathe.prediction.opening import ModelSource, open_predictor


def embed(
    model: ModelSource, graph: Any, *, names: Any = None, columns: Columns = None, out: Out = None
) -> pl.DataFrame | None:
    """Rows of entity, d0, d1 and so on: PathE's embedding, or the bridge model's context vector.

    out: a file to write, in place of returning the frame.
    """
    check_out(out, model, graph, names)
    return deliver([open_predictor(model, graph, columns, names, out=out, beside=[out]).embed()], out)
