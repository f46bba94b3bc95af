"""Validation MRR against time: python benchmarks/time_to_quality.py bridge|complex|nodepiece [--threads N]

bridge is the whole `pathe train` command, with its default settings and --max-minutes, timed from its start. It lists
each validation, which is on a sample; the last line is the saved model on the whole validation split.

complex and nodepiece are PyKEEN's. Their time covers building the model and training it, but no import, reading or
evaluation. Both are trained 1-to-N with inverse triples and cross-entropy, and Adam's rate falls to zero as time ends.

All are ranked on both sides of the validation triples between training entities, filtered by training and validation.
"""

import logging
import math
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any

import numpy as np
import torch
import typer
from pykeen.models import ComplEx, NodePiece
from pykeen.nn.modules import DistMultInteraction
from pykeen.training import LCWATrainingLoop
from pykeen.training.callbacks import TrainingCallback
from timing import reference
from timing.measuring import PATHE, Clock, CpuTime, clock_of, machine, print_table
from timing.rates import seen_valid

import pathe
from pathe.evaluation.ranking import rank, with_facts
from pathe.graph.dataset import Dataset
from pathe.graph.graph import directed

Which = StrEnum("Which", ["bridge", "complex", "nodepiece"])
Row = tuple[float, int, int, float]
"""Seconds, steps, validation queries and MRR."""


class DistMult(DistMultInteraction):
    """NodePiece's default score, as a product of matrices. PyKEEN's holds [queries, entities, width] numbers."""

    def forward(self, h: torch.Tensor, r: torch.Tensor, t: torch.Tensor) -> torch.Tensor:
        return torch.einsum("...d,...d->...", h * r, t)


BATCH = 1024
RIVALS: dict[str, tuple[Callable[..., Any], dict[str, Any], float]] = {
    "complex": (
        ComplEx,
        {
            "embedding_dim": 64,
            "entity_initializer": "xavier_normal",
            "relation_initializer": "xavier_normal",
            "regularizer": None,
        },
        0.01,
    ),
    "nodepiece": (
        NodePiece,
        {"embedding_dim": 64, "num_tokens": 15, "aggregation": "mlp", "interaction": DistMult},
        0.005,
    ),
}
"""The model, its settings, and the peak learning rate."""


def bridge(graph: str, dataset: Dataset, valid: np.ndarray, minutes: float, threads: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        command = *PATHE, "train", graph, "--out", f"{scratch}/model", "--max-minutes", str(minutes), "--device", "cpu"
        environment = os.environ | dict.fromkeys(
            ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), str(threads)
        )
        start, output, sample = time.perf_counter(), "", 0
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as run:
            for line in run.stdout:
                output += line
                if found := re.search(r"validation_triples=(\d+)", line):
                    sample = 2 * int(found[1])
                if found := re.search(r"step ([\d,]+):.*validation MRR ([\d.]+)", line):
                    yield time.perf_counter() - start, int(found[1].replace(",", "")), sample, float(found[2])
        seconds = time.perf_counter() - start
        if run.returncode:
            raise SystemExit(output)
        trained, context = pathe.load_model(f"{scratch}/model"), dataset.train
    edges = directed(valid, context.num_relations)
    ranks = rank(trained.model.scorer(context), edges, with_facts(context, seen_valid(dataset)))["seen"]
    yield seconds, trained.outcome["steps"], len(edges), float(np.mean(1 / ranks))


def rival(
    name: str, dataset: Dataset, valid: np.ndarray, minutes: float, rate: float | None, clock: Clock
) -> Iterator[Row]:
    (kind, settings, default_rate), graph, start = RIVALS[name], dataset.train, clock()
    triples = reference.factory(graph, graph.triples)
    model = kind(triples_factory=triples, loss="crossentropy", random_seed=0, **settings)

    class Deadline(TrainingCallback):
        steps = 0

        def pre_batch(self, **_: Any) -> None:
            left = 1 - (clock() - start) / (60 * minutes)
            if left <= 0:
                raise TimeoutError
            self.optimizer.param_groups[0]["lr"] = (rate or default_rate) * min(1, 1.5 * left)
            self.steps += 1

    deadline = Deadline()
    loop = LCWATrainingLoop(model=model, triples_factory=triples, automatic_memory_optimization=False)
    with suppress(TimeoutError):
        loop.train(triples, num_epochs=10**6, batch_size=BATCH, callbacks=deadline, use_tqdm=False, pin_memory=False)
    seconds = clock() - start
    yield seconds, deadline.steps, 2 * len(valid), reference.evaluate(model, valid, graph.triples, seen_valid(dataset))


def main(
    which: Which,
    graph: str = "fb15k237",
    minutes: Annotated[float | None, typer.Option(help="[default: 1 for bridge, else 10]")] = None,
    threads: int = torch.get_num_threads(),
    target: Annotated[float, typer.Option(help="The MRR to report the time of.")] = 0.35,
    triples: Annotated[int | None, typer.Option(help="Rank only so many validation triples at the end.")] = None,
    rate: Annotated[float | None, typer.Option(help="Another peak learning rate for PyKEEN.")] = None,
    cpu_time: CpuTime = False,
) -> None:
    if which == "bridge" and (cpu_time or rate):
        raise typer.BadParameter("--cpu-time and --rate are for PyKEEN's models")
    logging.disable(logging.WARNING)
    torch.set_num_threads(threads)
    clock, dataset = clock_of(cpu_time), pathe.load_graph(graph).dataset()
    valid = seen_valid(dataset)[:triples]
    print(machine(clock, threads))
    if which == "bridge":
        rows = list(bridge(graph, dataset, valid, minutes or 1, threads))
    else:
        rows = list(rival(which, dataset, valid, minutes or 10, rate, clock))
    print_table(f"{which} on {graph}", ("Seconds", "Steps", "Validation queries", "MRR"), rows, labels=0)
    first = min((seconds for seconds, *_, mrr in rows if mrr >= target), default=math.inf)
    print(f"\nMRR {target} " + (f"was first seen after {first:.0f} s." if first < math.inf else "was not reached."))


if __name__ == "__main__":
    main.__doc__ = __doc__
    typer.run(main)
