"""CPU seconds to split a generated graph in each way, and to write and read its ledger: splitting.py [TRIPLES]

One relation in twenty has a one-way twin, and one is symmetric.
"""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl

from pathe.graph.graph import Graph
from pathe.graph.numbering import distinct
from pathe.graph.source import Source
from pathe.graph.splitting import SplitRule
from pathe.models.ledger import Ledger

RELATIONS = 20


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{name:<28}{time.process_time() - start:6.2f} s")


def generated(size: int) -> Source:
    rng, entities = np.random.default_rng(0), size // 10
    rows = rng.integers([entities, RELATIONS, entities], size=(round(size / 1.1), 3))
    twins = rows[rows[:, 1] == 0] + [0, 2, 0], rows[rows[:, 1] == 1, ::-1]
    labels = pl.int_range(entities, eager=True).cast(pl.String)
    graph = Graph(labels, tuple(map(str, range(RELATIONS))), distinct(np.concatenate([rows, *twins])))
    times = pl.Series(rng.integers(10_000, size=len(graph.triples)))
    return Source(name="generated", given=graph, held_out={}, is_split=False, times=times)


if __name__ == "__main__":
    size = int(float(sys.argv[1])) if len(sys.argv) > 1 else 1_000_000
    for by, targets in ("time", ()), ("tail", ("0",)), ("tail", ()), ("random", ()):
        source = generated(size)
        with timed(f"by {by}{', one relation' if targets else ''}"):
            dataset = source.dataset(SplitRule(by=by), targets)
    with timed("write the ledger"):
        text = json.dumps(Ledger.of(dataset.context, **dataset.splits).to_json())
    with timed(f"read its {len(text) / 1e6:.0f} MB"):
        ledger = Ledger.from_json(json.loads(text))
    with timed("place every triple by it"):
        ledger.places(source.given, source.given.triples)
