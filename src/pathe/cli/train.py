"""`pathe train`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from pathe.cli.console import print_json, printable
from pathe.cli.options import Columns, Device, GraphArgument, Json, Names, SplitSeed
from pathe.cli.split import SplitBy


def train(
    graph: GraphArgument,
    out: Annotated[Path, Option(metavar="MODEL", help="The folder to write the model in.")],
    model: Annotated[str, Option(metavar="NAME", help="bridge, pathe, complex or popularity.")] = "bridge",
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="MODEL|pretrained|scratch",
            help="The weights to start from.  [default: pretrained where that is better]",
        ),
    ] = None,
    task: Annotated[
        str | None, Option(metavar="link|relation", help="Predict missing entities, or relations.  [default: link]")
    ] = None,
    relation: Annotated[
        list[str] | None, Option(metavar="R", help="Aim training at this relation; the others stay as context.")
    ] = None,
    max_minutes: Annotated[
        float | None, Option(metavar="M", help="Finish within this time, with the schedule fitted to it.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Decides the weights, but not the split.")] = None,
    split_seed: SplitSeed = 0,
    split_by: SplitBy = "random",
    device: Device = "auto",
    config: Annotated[Path | None, Option(metavar="FILE", help="YAML with `model:` and `train:` blocks.")] = None,
    pairs: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting, such as train.steps=500.")
    ] = None,
    log: Annotated[
        list[str] | None,  # torchrun takes --log for a short form of its own options.
        Option(
            "--log", "--tracker", metavar="tensorboard|wandb", help="Report each validation there too, under ./logs."
        ),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the interrupted run of this command.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model or run that is at --out.")] = False,
    columns: Columns = None,
    names: Names = None,
    as_json: Json = False,
) -> None:
    """Train a model on a graph."""
    started = time.monotonic()  # before the imports, which count against --max-minutes
    from pathe import api
    from pathe.config import parse_pairs, read_settings
    from pathe.training.validation import verdict

    seeded = [] if seed is None else [f"train.seed={seed}"]
    trained = api.train(
        graph,
        out=out,
        model=model,
        start=start,
        task=task,
        relation=relation or (),
        max_minutes=max_minutes,
        started=started,
        split_seed=split_seed,
        split_by=split_by,
        device=device,
        config=read_settings(config) | parse_pairs([*(pairs or ()), *seeded]),
        log=log or (),
        resume=resume,
        overwrite=overwrite,
        columns=columns,
        names=names,
    )
    if as_json:
        print_json({"model": model, "parameters": trained.num_parameters, **trained.outcome})
    else:
        print(printable(f"{verdict(trained)}\nThe model is in {out}."))
