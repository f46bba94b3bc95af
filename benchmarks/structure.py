"""Time a whole profile, and its memory: python benchmarks/structure.py [GRAPH] [--scale S] [--relations R]

Without GRAPH, one is generated: S times as many entities and triples as FB15k-237 has, with degrees and relation sizes
that follow power laws. Its hubs take part in most relations, and a fifth of its triples close a triangle.
"""

import time
import tracemalloc
from typing import Annotated

import numpy as np
import polars as pl
import typer

from pathe.analysis.profile import profile_source
from pathe.graph.loading import load_graph


def generated(scale: float, relations: int) -> pl.DataFrame:
    rng, entities, count = np.random.default_rng(0), round(14_505 * scale), round(272_115 * scale)

    def skewed(size: int, power: float) -> np.ndarray:
        weights = np.arange(1, size + 1) ** -power
        return rng.choice(size, count, p=weights / weights.sum())

    heads, tails = skewed(entities, 0.5), skewed(entities, 0.9)
    onward = np.arange(entities)
    onward[heads] = tails
    fifth = count // 5
    heads[:fifth], tails[:fifth] = heads[-fifth:], onward[tails[-fifth:]]
    return pl.DataFrame({"head": heads, "relation": skewed(relations, 1.0), "tail": tails}).unique().cast(pl.String)


def main(graph: Annotated[str | None, typer.Argument()] = None, scale: float = 1, relations: int = 237) -> None:
    profile_source(load_graph(generated(0.01, 5)))  # loads the libraries and compiles the kernels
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
