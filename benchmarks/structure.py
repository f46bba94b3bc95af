"""Time a whole profile, and its memory: python benchmarks/structure.py [GRAPH] [--scale S] [--relations R]

Without GRAPH, one is generated: S times as many entities and triples as FB15k-237 has (see timing/graphs.py).
"""

import time
import tracemalloc
from typing import Annotated

import polars as pl
import typer
from timing.graphs import Size, frame

from pathe.analysis.profile import profile_source
from pathe.io.loading import load_graph


def generated(scale: float, relations: int) -> pl.DataFrame:
    return frame(Size(round(272_115 * scale), round(14_505 * scale), relations))


def main(graph: Annotated[str | None, typer.Argument()] = None, scale: float = 1, relations: int = 237) -> None:
    profile_source(load_graph(generated(0.01, 6)))  # loads the libraries and compiles the kernels
    given = graph or generated(scale, relations)
    source, start = load_graph(given), time.process_time()
    found = profile_source(source).summary()
    seconds = time.process_time() - start
    source = load_graph(given)
    tracemalloc.start()  # in a run of its own, which it slows
    profile_source(source)
    print(
        f"{found['num_entities']:,} entities, {found['num_relations']:,} relations, "
        f"{found['num_triples_train']:,} triples, largest degree {found['degree_max']:,}: "
        f"{seconds:.1f} CPU seconds, {tracemalloc.get_traced_memory()[1] / 1e6:,.0f} MB of arrays at the peak"
    )


if __name__ == "__main__":
    typer.run(main)
