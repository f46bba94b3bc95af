"""A random search as DVC experiments. A trial runs the training stage alone, so no test triple is ever ranked."""

import json
import math
import random
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
import yaml
from declared import MAIN, read_stages
from stage import MAIN_RUN, curve_file, print_rows, run_settings

from pathe.cli.console import reporting
from pathe.config import parse_pairs, read_settings, suggestion
from pathe.errors import PatheError

Grid = dict[str, list[Any]]

app = typer.Typer(help=__doc__, add_completion=False)


def read_space(path: Path) -> list[Grid]:
    try:
        space = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise PatheError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    grids = space if isinstance(space, list) and space else [space]
    for grid in grids:
        if not (isinstance(grid, dict) and grid and all(isinstance(item, list) and item for item in grid.values())):
            raise PatheError(f"{path} must hold lines such as `model.nhead: [2, 4]`, or a list of such grids")
    return grids


def draw(grids: list[Grid], trials: int, seed: int) -> list[dict[str, Any]]:
    """Distinct points, uniform over all the grids; every point if there are no more than `trials`."""
    sizes = [math.prod(map(len, grid.values())) for grid in grids]

    def point(number: int) -> dict[str, Any]:
        place, chosen = 0, {}
        while number >= sizes[place]:
            number, place = number - sizes[place], place + 1
        for key, values in grids[place].items():
            number, choice = divmod(number, len(values))
            chosen[key] = values[choice]
        return chosen

    return [point(number) for number in random.Random(seed).sample(range(sum(sizes)), min(trials, sum(sizes)))]


def model_of(run: str) -> str:
    stages = read_stages(MAIN)
    runs = [name.removeprefix("train_") for name in stages if name.startswith("train_") and "params" in stages[name]]
    runs = [name for name in runs if name != "pretrained"]
    if run not in runs:
        raise PatheError(f"dvc.yaml has no stage train_{run} with settings to search; {suggestion(run, runs)}")
    return stages[f"train_{run}"]["cmd"].split()[5]


def output(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise PatheError(done.stderr.strip())
    return done.stdout


def finished(prefix: str) -> list[str]:
    """The git references of the present commit's experiments whose names begin so."""
    commit = output("git", "rev-parse", "HEAD").strip()
    return output(
        "git", "for-each-ref", "--format=%(refname)", f"refs/exps/{commit[:2]}/{commit[2:]}/{prefix}*"
    ).split()


@app.command()
@reporting()
def queue(
    run: str,
    trials: Annotated[int, typer.Option(min=1)] = 50,
    seed: Annotated[int, typer.Option(min=0, help="Decides which points are drawn.")] = 0,
    space: Annotated[Path | None, typer.Option(help="By default the article's, for the run's task.")] = None,
    pairs: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="For every trial.")] = None,
) -> None:
    """Queue trials of a run. `dvc exp run --run-all` then trains them."""
    from pathe.training.trainer import configs
    from pathe.training.validation import MOST_TRIPLES

    model, settings = model_of(run), read_settings(run_settings(run))
    if space is None and model != "pathe":
        raise PatheError(f"the article's search space is PathE's; give one for the {model} model with --space FILE")
    own, train = configs(model, settings)
    grids = read_space(space or Path("stages/spaces", f"{own.task}.yaml"))
    # Left open, the validation sample would follow each trial's schedule, and their scores would not compare.
    fixed = {"train.validation_triples": train.validation_triples or MOST_TRIPLES} | parse_pairs(pairs or ())
    points = draw([grid | {key: [value] for key, value in fixed.items()} for grid in grids], trials, seed)
    for point in points:
        if configs(model, settings | point)[1].validations == 0:
            raise PatheError("train.validations is 0, which leaves nothing to choose a trial by")
    if finished(f"{run}-sweep{seed}-"):
        raise PatheError(f"this commit has trials of {run} with --seed {seed} already; give another seed")
    block = "" if run == MAIN_RUN else f"runs.{run}."
    for number, point in enumerate(points, 1):
        name = f"{run}-sweep{seed}-{number}"
        changes = [f"--set-param=++{block}{key}={value}" for key, value in point.items()]
        output(sys.executable, "-m", "dvc", "exp", "run", "--queue", f"train_{run}", "--name", name, *changes)
        print(f"queued {name}:", *(f"{key}={value}" for key, value in point.items()))


@app.command()
@reporting()
def results(run: str) -> None:
    """List the finished trials of the present commit by their validation MRR, with the settings that differ."""
    trials = []
    for ref in finished(f"{run}-sweep"):
        curve = json.loads(output("git", "show", f"{ref}:{curve_file(run).as_posix()}"))
        settings = read_settings(run_settings(run, yaml.safe_load(output("git", "show", f"{ref}:params.yaml"))))
        trials.append((ref.rpartition("/")[2], max(row["mrr"] for row in curve), settings))
    if not trials:
        raise PatheError(f"this commit has no finished trial of {run}; `dvc queue status` lists the others")
    keys = dict.fromkeys(key for *_, settings in trials for key in settings)
    varied = [key for key in keys if len({str(settings.get(key)) for *_, settings in trials}) > 1]
    rows = [["trial", "valid MRR", *(key.partition(".")[2] for key in varied)]]
    for name, mrr, settings in sorted(trials, key=lambda trial: -trial[1]):
        rows.append([name, f"{mrr:.4f}", *(str(settings.get(key, "-")) for key in varied)])
    print_rows(rows)


if __name__ == "__main__":
    app()
