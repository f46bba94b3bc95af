"""The largest input that is accepted. Within these, an edge's key fits 64 bits and its position 32."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pathe.errors import PatheError

LIMITS = {
    "bytes of text": 2_000_000_000,
    "rows": 100_000_000,
    "columns": 1_000,
    "entities": 20_000_000,
    "relations": 10_000,
    "bytes in one label": 10_000,
}


def check_limit(where: object, what: str, count: int, advice: str = "use a part of the graph") -> None:
    if count > LIMITS[what]:
        raise PatheError(f"{where}: more than the limit of {LIMITS[what]:,} {what}; {advice}")


def check_entities(where: object, columns: Sequence[pl.LazyFrame], cells: int) -> None:
    """Count the labels in one-column frames by their sorted hashes, in a small part of the memory that they need."""
    if cells > LIMITS["entities"]:
        hashes, done = np.empty(cells, np.uint64), 0
        for column in columns:
            for batch in column.select(pl.first().hash()).collect_batches():
                hashes[done : done + len(batch)] = batch.to_series().to_numpy()
                done += len(batch)
        hashes.sort()
        check_limit(where, "entities", 1 + int(np.count_nonzero(hashes[1:] != hashes[:-1])))
