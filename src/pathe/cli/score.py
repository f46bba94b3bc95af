"""`pathe score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pathe.cli.options import Columns, GraphArgument, Json, ModelArgument, Names
from pathe.cli.results import Avoid, Explain, OutFile, SkipUnknown, Via, destination


def score(
    model: ModelArgument,
    graph: GraphArgument,
    triples: Annotated[
        Path | None, Argument(metavar="[TRIPLES]", help="The triples to score. Without it, the graph is audited.")
    ] = None,
    relation: Annotated[list[str] | None, Option(metavar="R", help="Audit only this relation's facts.")] = None,
    top: Annotated[int | None, Option(metavar="K", help="Keep only the K worst facts of an audit.")] = None,
    skip_unknown: SkipUnknown = False,
    explain: Explain = False,
    via: Via = None,
    avoid: Avoid = None,
    names: Names = None,
    columns: Columns = None,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """Score given triples, or audit the graph's own facts, worst first."""
    results = destination(out, as_json)
    from pathe.prediction import score as verb

    verb.score(
        model,
        graph,
        triples,
        relation=relation or (),
        top=top,
        skip_unknown=skip_unknown,
        explain=explain,
        via=via,
        avoid=avoid,
        names=names,
        columns=columns,
        **results,
    )
