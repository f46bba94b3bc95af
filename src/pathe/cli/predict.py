"""`pathe predict`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pathe.cli.options import Candidates, Columns, GraphArgument, Json, ModelArgument, Names
from pathe.cli.results import Avoid, Explain, OutFile, SkipUnknown, Via, destination


def predict(
    model: ModelArgument,
    graph: GraphArgument,
    head: Annotated[str | None, Option(metavar="H", help="The head of the query.")] = None,
    relation: Annotated[
        str | None, Option(metavar="R", help="The relation of the query. Alone: its best new pairs in the graph.")
    ] = None,
    tail: Annotated[str | None, Option(metavar="T", help="The tail of the query.")] = None,
    queries: Annotated[
        Path | None, Option(metavar="FILE", help="A table of head, relation and tail, with one empty in each row.")
    ] = None,
    top: Annotated[int, Option(metavar="K", help="Answers for each query.")] = 10,
    candidates: Candidates = None,
    type: Annotated[str | None, Option(metavar="T", help="Rank only entities of this type.")] = None,
    head_candidates: Annotated[
        Path | None, Option(metavar="FILE", help="With --relation alone: as --candidates, for the heads.")
    ] = None,
    head_type: Annotated[
        str | None, Option(metavar="T", help="With --relation alone: as --type, for the heads.")
    ] = None,
    include_known: Annotated[
        bool, Option("--include-known", help="Also rank the facts that the graph states.")
    ] = False,
    min_confidence: Annotated[
        float | None, Option(metavar="C", help="Leave out answers of a lower confidence, from 0 to 1.")
    ] = None,
    skip_unknown: SkipUnknown = False,
    explain: Explain = False,
    via: Via = None,
    avoid: Avoid = None,
    names: Names = None,
    columns: Columns = None,
    pairs: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting that shapes no weight, such as model.senders=2048."),
    ] = None,
    out: OutFile = None,
    as_json: Json = False,
) -> None:
    """Rank missing tails, heads or relations, or a relation's new pairs.

    Give two of --head, --relation and --tail; or --relation alone; or --queries.
    """
    results = destination(out, as_json)
    from pathe.config import parse_pairs
    from pathe.prediction import predict as verb

    verb.predict(
        model,
        graph,
        head=head,
        relation=relation,
        tail=tail,
        queries=queries,
        top=top,
        candidates=candidates,
        type=type,
        head_candidates=head_candidates,
        head_type=head_type,
        include_known=include_known,
        min_confidence=min_confidence,
        skip_unknown=skip_unknown,
        explain=explain,
        via=via,
        avoid=avoid,
        names=names,
        columns=columns,
        config=parse_pairs(pairs or ()),
        **results,
    )
