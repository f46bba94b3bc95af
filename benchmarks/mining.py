"""Time the mining of PathE's walks: python benchmarks/mining.py [GRAPH] [--threads N]"""

import time
from typing import Annotated

import torch
import typer

from pathe.graph.graph import Graph
from pathe.graph.loading import load_graph
from pathe.graph.walks import Mining, mine_walks


def main(graph: Annotated[str, typer.Argument()] = "fb15k237", threads: int = torch.get_num_threads()) -> None:
    torch.set_num_threads(threads)
    train = load_graph(graph).dataset().train
    mine_walks(Graph(train.entities[:1], train.relations, train.triples[:1] * 0), Mining())  # compiles the kernel
    start = time.perf_counter()
    walks = mine_walks(train, Mining())
    seconds = time.perf_counter() - start
    print(f"{graph}, {threads} threads: {len(walks):,} walks with {len(walks.hops):,} edges in {seconds:.2f} s")


if __name__ == "__main__":
    typer.run(main)
