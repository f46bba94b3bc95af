"""Time and memory on generated graphs with hubs, five triples an entity and 200 relations: python benchmarks/scale.py

Each column is one fresh process, with the default settings. It reads the files, trains a few steps, evaluates the test
triples beside popularity, and predicts. Set-up is all of training before its third step: indexes, derived settings and
PathE's walks. The later rows reuse those, and one embedding of every entity; a separate command makes its own.
"""

import functools
import logging
import multiprocessing
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import torch
import typer
from timing.graphs import Size, write_splits
from timing.measuring import CpuTime, clock_of, machine, megabytes, print_table, timed
from timing.steps import run_steps

import pathe
from pathe.evaluation.evaluator import evaluate_model
from pathe.evaluation.ranking import rank, with_facts
from pathe.graph.graph import directed
from pathe.graph.numbering import labelled

HELD_OUT = 32
STEPS = {"bridge": 20, "pathe": 5}


def measure(folder: Path, model: str, cpu_time: bool) -> dict[str, float | None]:
    logging.disable(logging.WARNING)
    clock, found = clock_of(cpu_time), {}
    dataset, found["read, s"] = timed(clock, lambda: pathe.load_graph(folder).dataset())
    graph, edges = dataset.context, directed(dataset.test, dataset.train.num_relations)
    found["largest degree"] = int(graph.degrees.max())
    run = run_steps(clock, dataset, model, STEPS[model])
    found["training set-up, s"] = run.set_up
    found["triples a step"] = run.trained.train_config["batch_size"]
    found["hops"] = getattr(run.trained.model.config, "hops", None)
    found["a step, ms"] = 1000 * run.step
    found["peak memory so far, GB"] = megabytes() / 1000
    run.trained.model.scorer = functools.cache(run.trained.model.scorer)
    scorer, found["embed every entity, s"] = timed(clock, lambda: run.trained.model.scorer(graph))
    found[f"evaluate {len(edges)} queries, s"] = timed(clock, lambda: evaluate_model(run.trained, dataset).summary())[1]

    queries = labelled(graph, dataset.test[:5]).select("head", "relation").to_dicts()
    seconds = [timed(clock, functools.partial(pathe.predict, run.trained, graph, **query))[1] for query in queries]
    found["a prediction, ms"] = 1000 * statistics.median(seconds)
    facts = with_facts(graph, dataset.test)
    rank(scorer, edges[:1], facts)
    found["a ranked query, ms"] = 1000 * timed(clock, lambda: rank(scorer, edges, facts))[1] / len(edges)
    return found | {"peak memory, GB": megabytes() / 1000}


def main(
    triples: Annotated[list[int] | None, typer.Option(help="Sizes.  [default: 1000000, 10000000]")] = None,
    model: Annotated[list[str] | None, typer.Option(help="bridge or pathe.  [default: both]")] = None,
    cache: Annotated[Path | None, typer.Option(help="Keep the graphs in this folder, and reuse them.")] = None,
    cpu_time: CpuTime = False,
) -> None:
    print(machine(clock_of(cpu_time), torch.get_num_threads()))
    columns = {}
    with tempfile.TemporaryDirectory() as scratch:
        for count in triples or (1_000_000, 10_000_000):
            folder = (cache or Path(scratch)) / str(count)
            if not (folder / "train.tsv").exists():
                write_splits(Size(count, count // 5), folder, HELD_OUT)
            for name in model or STEPS:
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    columns[f"{name}, {count / 1e6:g}M triples"] = process.submit(
                        measure, folder, name, cpu_time
                    ).result()
    names = sorted(columns, key=lambda name: name.split(",")[0])
    print_table("Scale", ["", *names], ([row, *(columns[name][row] for name in names)] for row in columns[names[0]]))


if __name__ == "__main__":
    typer.run(main)
