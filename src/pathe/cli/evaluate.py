"""`pathe evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pathe.cli.console import print_json
from pathe.cli.options import Candidates, Columns, Device, GraphArgument, Json, ModelArgument, Names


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
    entity_type: Annotated[
        str | None, Option("--type", metavar="TYPE", help="Rank only among the entities of this type.")
    ] = None,
    negatives: Annotated[
        int | None, Option(metavar="K", help="Also rank against samples of K entities, as protocol `sampled`.")
    ] = None,
    ties: Annotated[
        str, Option(metavar="realistic|last", help="A rival that ties takes half a place, or a whole one.")
    ] = "realistic",
    pairs: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting that shapes no weight, such as model.paths_per_entity=8."),
    ] = None,
    breakdown: Annotated[
        bool, Option("--breakdown", help="Add metrics by relation, side and more, a second baseline, and calibration.")
    ] = False,
    ranks: Annotated[Path | None, Option(metavar="FILE", help="Write each query's rank to this table.")] = None,
    assume_new: Annotated[
        bool,
        Option("--assume-new", help="Vouch that the model was not trained on the triples, where GRAPH has changed."),
    ] = False,
    device: Device = "auto",
    columns: Columns = None,
    names: Names = None,
    as_json: Json = False,
) -> None:
    """Rank held-out triples, beside the popularity baseline."""
    from pathe import api
    from pathe.cli.summary import summary_text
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
        type=entity_type,
        negatives=negatives,
        ties=ties,
        config=parse_pairs(pairs or ()),
        breakdown=breakdown,
        ranks=ranks,
        assume_new=assume_new,
        device=device,
        columns=columns,
        names=names,
    )
    if as_json:
        print_json(summary)
    else:
        print(summary_text(summary))
