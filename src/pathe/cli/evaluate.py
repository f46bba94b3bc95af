"""`pathe evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from pathe.cli.console import print_json
from pathe.cli.options import Candidates, Columns, Device, GraphArgument, Json, ModelArgument

_METRICS = {"mrr": "MRR", "hits1": "Hits@1", "hits3": "Hits@3", "hits10": "Hits@10"}


def evaluate(
    model: ModelArgument,
    graph: GraphArgument,
    split: Annotated[
        str | None, Option(metavar="test|valid|valid+test", help="The triples to rank.  [default: test]")
    ] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Rank these triples, with GRAPH as context.")] = None,
    relation: Annotated[list[str] | None, Option(metavar="R", help="Rank only this relation's triples.")] = None,
    side: Annotated[str | None, Option(metavar="head|tail", help="Ask only for this end of each triple.")] = None,
    candidates: Candidates = None,
    ranks: Annotated[Path | None, Option(metavar="FILE", help="Write each query's rank to this table.")] = None,
    assume_new: Annotated[
        bool,
        Option("--assume-new", help="Vouch that the model was not trained on the triples, where GRAPH has changed."),
    ] = False,
    device: Device = "cpu",
    columns: Columns = None,
    as_json: Json = False,
) -> None:
    """Rank held-out triples, beside the popularity baseline."""
    from pathe import api

    summary = api.evaluate(
        model,
        graph,
        split=split,
        test=test,
        relation=relation or (),
        side=side,
        candidates=candidates,
        ranks=ranks,
        assume_new=assume_new,
        device=device,
        columns=columns,
    )
    if as_json:
        print_json(summary)
    else:
        print(summary_text(summary))


def summary_text(summary: dict[str, Any]) -> str:
    """An evaluation's summary as a table."""

    def row(protocol: str, model: str, *cells: str) -> str:
        return f"{protocol:<10}{model:<12}" + "".join(f"{cell:>10}" for cell in cells)

    lines = [row("protocol", "model", *_METRICS.values(), "queries")]
    for protocol, baseline in summary["popularity"].items():
        for name, values in {summary["model"]: summary[protocol], "popularity": baseline}.items():
            cells = ("-" if values[key] is None else f"{values[key]:.4f}" for key in _METRICS)
            lines.append(row(protocol, name, *cells, f"{values['queries']:,}"))
    lines.append(
        f"{summary['parameters']:,} parameters. "
        f"{summary['mirrored_share']:.1%} of the ranked triples have their mirror in the context graph."
    )
    return "\n".join(lines)
