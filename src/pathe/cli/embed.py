"""`pathe embed`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pathe.cli.options import Columns, GraphArgument, ModelArgument, Names


def embed(
    model: ModelArgument,
    graph: GraphArgument,
    out: Annotated[Path, Option(metavar="FILE", help="The .tsv, .csv, .parquet, .json or .jsonl file to write.")],
    names: Names = None,
    columns: Columns = None,
) -> None:
    """Write a labelled vector for each entity."""
    from pathe.prediction import embed as verb

    verb.embed(model, graph, names=names, columns=columns, out=out)
