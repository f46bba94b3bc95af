"""Time and peak memory of deriving edges from a generated entity table, without the sentence encoder.

python benchmarks/derived_edges.py [ENTITIES]

Each entity has a name of 1 to 3 words, a description of 10 to 30 words, a type, a category and a number. Words follow
Zipf's law.
"""

import resource
import sys
import time

import numpy as np
import polars as pl

from pathe.graph.derived import KINDS, augment, kinds_in
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph

WORDS = 300_000


def generated_table(count: int) -> EntityTable:
    rng = np.random.default_rng(0)
    letters = rng.integers(ord("a"), ord("z") + 1, (WORDS, 10), dtype=np.uint8).view("S10").ravel()
    vocabulary = pl.Series(letters).cast(pl.String).str.head(pl.Series(rng.integers(4, 11, WORDS)))

    def phrases(shortest: int, longest: int, commonest: int) -> pl.Series:
        parts = []
        for start in range(0, count, 20_000):
            size = min(20_000, count - start)
            ranks = (commonest * (WORDS / commonest) ** rng.random(size * longest)).astype(int) - 1
            words = vocabulary.gather(ranks).reshape((size, longest)).arr.to_list()
            parts.append(words.list.head(pl.lit(rng.integers(shortest, longest + 1, size))).list.join(" "))
        return pl.concat(parts)

    def labels(kinds: int) -> pl.Series:
        return vocabulary.gather(rng.integers(kinds, size=count))

    ids = pl.int_range(count, eager=True).cast(pl.String)
    rows = pl.DataFrame({"id": ids, "name": phrases(1, 3, 100), "type": labels(20), "description": phrases(10, 30, 1)})
    values = pl.DataFrame({"id": ids, "brand": labels(5000), "price": pl.Series(rng.random(count)).cast(pl.String)})
    return EntityTable(rows=rows, attributes=values.unpivot(index="id", variable_name="attribute"), relation_names={})


def report(step: str, since: tuple[float, float]) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    wall, cpu = time.monotonic() - since[0], time.process_time() - since[1]
    print(f"{step:12} by {wall:6.1f} s, {cpu:6.1f} CPU s; peak {peak:.2f} GB", flush=True)


if __name__ == "__main__":
    table = generated_table(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    graph = Graph(table.rows["id"], ("r",), np.array([[0, 0, 1]], np.int32), table)
    began = time.monotonic(), time.process_time()
    report("table", began)
    for kind in KINDS:
        if kinds_in(table, [kind]):
            report(kind, began)
    edges = len(augment(graph, KINDS).graph.triples) - 1
    report("joined", began)
    print(f"{edges:,} edges for {graph.num_entities:,} entities")
