"""Time every feature, beside PyKEEN, and print Markdown tables: python benchmarks/suite.py [PART]...

small, large: every feature and model, by command and from Python, on a generated graph.
pykeen: PathE's training and ranking beside two forms of PyKEEN's NodePiece, on --graph.
threads: mining, training and ranking on two threads against one, on --graph.
kernels: the three hot kernels on --graph, against this machine's measured limits.

OMP_NUM_THREADS sets the threads of the first three.
"""

import logging
import tempfile
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import pathe  # before torch, as in the commands

# isort: split
import torch
import typer
from timing import features, kernels, rates
from timing.graphs import Size
from timing.measuring import CpuTime, clock_of, machine

SIZES = {"small": Size(10_000, 1_000, 30), "large": Size(500_000, 50_000)}
ON_A_BENCHMARK = {"pykeen": rates.beside_nodepiece, "threads": rates.by_threads, "kernels": kernels.against_limits}
Part = StrEnum("Part", [*SIZES, *ON_A_BENCHMARK])


def main(
    parts: Annotated[list[Part] | None, typer.Argument(help="[default: all]")] = None,
    graph: str = "fb15k237",
    commands: Annotated[bool, typer.Option(help="Time the commands as well as the Python calls.")] = True,
    cpu_time: CpuTime = False,
) -> None:
    logging.disable(logging.WARNING)
    clock, chosen, start = clock_of(cpu_time), parts or list(Part), time.perf_counter()
    dataset = pathe.load_graph(graph).dataset() if ON_A_BENCHMARK.keys() & chosen else None
    print(machine(clock, torch.get_num_threads()))
    with tempfile.TemporaryDirectory() as scratch:
        if SIZES.keys() & chosen:
            features.warm_up(Path(scratch))
        for part in dict.fromkeys(chosen):
            if part in SIZES:
                features.features(clock, SIZES[part], Path(scratch), commands)
            else:
                ON_A_BENCHMARK[part](clock, graph, dataset)
    print(f"\nThe whole run took {time.perf_counter() - start:,.0f} s.")


if __name__ == "__main__":
    main.__doc__ = __doc__
    typer.run(main)
