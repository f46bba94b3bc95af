import json
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stage import METRICS, launch, metrics_file, params, read_graph, run_settings, write_json
from train import fit

from pathe.config import build, read_settings
from pathe.errors import PatheError
from pathe.evaluation.evaluator import evaluate_model

PROTOCOLS = ("all", "seen", "sampled")


@dataclass(frozen=True, kw_only=True)
class Repeats:
    seeds: tuple[int, ...] = ()


def listed_seeds(run: str) -> tuple[int, ...]:
    listed = params().get("seeds", {}).get(run)
    try:
        numbers = build(Repeats, {"seeds": listed}, run).seeds
    except PatheError:
        numbers = ()
    if len(set(numbers)) < max(len(numbers), 2) or min(numbers) < 0:
        raise PatheError(f"seeds.{run} is {listed}, but must list two or more different seeds, such as [0, 1, 2]")
    return numbers


def spread(values: list[float]) -> dict[str, Any]:
    return {"mean": statistics.fmean(values), "sd": statistics.stdev(values), "values": values}


def table(run: str, n: int, spreads: dict[str, Any]) -> str:
    rows = [["Run", "Protocol", "n", *METRICS.values()], ["---", "---", *["--:"] * (1 + len(METRICS))]]
    for protocol, cells in spreads.items():
        rows.append([run, protocol, str(n), *(f"{cell['mean']:.4f} ± {cell['sd']:.4f}" for cell in cells.values())])
    lines = (f"| {' | '.join(row)} |\n" for row in rows)
    return "Test split; mean ± sample standard deviation over n training seeds.\n\n" + "".join(lines)


def seeds(run: str, graph: str, text: bool = False) -> None:
    """Repeat a run with each seed of seeds.RUN in params.yaml, and write the mean and spread of its test metrics."""
    numbers, settings = listed_seeds(run), read_settings(run_settings(run))
    model = json.loads(metrics_file(run).read_bytes())["model"]
    training, dataset = (read_graph(graph, test=test, text=text) for test in (False, True))
    models = (fit(f"{run}.seed{seed}", training, model, settings | {"train.seed": seed}) for seed in numbers)
    results = [evaluate_model(trained, dataset, progress=True).summary() for trained in models]
    spreads = {
        protocol: {key: spread([result[protocol][key] for result in results]) for key in METRICS}
        for protocol in PROTOCOLS
        if results[0].get(protocol, {}).get("queries")
    }
    write_json({"n": len(numbers), "seeds": numbers, **spreads}, Path("metrics/seeds", f"{run}.json"))
    Path("metrics/seeds", f"{run}.md").write_text(table(run, len(numbers), spreads), encoding="utf-8")


if __name__ == "__main__":
    launch(seeds)
