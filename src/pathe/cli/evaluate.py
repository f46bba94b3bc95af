"""`pathe evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from pathe.cli.console import one_line, print_json
from pathe.cli.options import Candidates, Columns, Device, GraphArgument, Json, ModelArgument

_METRICS = {"mrr": "MRR", "hits1": "Hits@1", "hits3": "Hits@3", "hits10": "Hits@10"}


def evaluate(
    model: ModelArgument,
    graph: GraphArgument,
    task: Annotated[
        str | None, Option(metavar="link|relation", help="What to rank, if the model was trained for both.")
    ] = None,
    split: Annotated[
        str | None, Option(metavar="test|valid|valid+test", help="The triples to rank.  [default: test]")
    ] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Rank these triples, with GRAPH as context.")] = None,
    relation: Annotated[list[str] | None, Option(metavar="R", help="Rank only this relation's triples.")] = None,
    side: Annotated[str | None, Option(metavar="head|tail", help="Ask only for this end of each triple.")] = None,
    candidates: Candidates = None,
    negatives: Annotated[
        int | None, Option(metavar="K", help="Also rank against samples of K entities, as protocol `sampled`.")
    ] = None,
    pairs: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting that shapes no weight, such as model.paths_per_entity=8."),
    ] = None,
    breakdown: Annotated[
        bool, Option("--breakdown", help="Add the metrics of each relation, and by the answer's degree.")
    ] = False,
    ranks: Annotated[Path | None, Option(metavar="FILE", help="Write each query's rank to this table.")] = None,
    assume_new: Annotated[
        bool,
        Option("--assume-new", help="Vouch that the model was not trained on the triples, where GRAPH has changed."),
    ] = False,
    device: Device = "auto",
    columns: Columns = None,
    as_json: Json = False,
) -> None:
    """Rank held-out triples, beside the popularity baseline."""
    from pathe import api
    from pathe.config import parse_pairs

    summary = api.evaluate(
        model,
        graph,
        task=task,
        split=split,
        test=test,
        relation=relation or (),
        side=side,
        candidates=candidates,
        negatives=negatives,
        config=parse_pairs(pairs or ()),
        breakdown=breakdown,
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
    if "task" in summary:
        lines.append("Each query ranks the relations between a head and a tail.")
    for key, title in {"by_degree": "answer's degree", "by_relation": "relation"}.items():
        if key in summary:
            lines += ["", *_group_lines(summary[key], title)]
    return "\n".join(lines)


def _group_lines(groups: dict[str, Any], title: str) -> list[str]:
    """The name comes last, so that a long label shifts no column."""
    columns = _METRICS | {"popularity_mrr": "pop. MRR"}
    rows = [(*columns.values(), "queries", f"{title} (protocol all)")]
    for name, values in groups.items():
        rows.append((*(f"{values[key]:.4f}" for key in columns), f"{values['queries']:,}", one_line(name)))
    return ["".join(f"{cell:>10}" for cell in cells) + f"  {name}" for *cells, name in rows]
