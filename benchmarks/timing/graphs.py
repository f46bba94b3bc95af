"""The one generator of graphs for timing: power-law degrees, hubs in most relations, and rules that can be learned.

Relation 0 is symmetric, and holds a tenth of the triples. Relation 1 gives every entity a parent. Half of the others
are drawn, each favoured by some kinds of head. The other half, a fifth of the triples, follow from those: (h, r, m)
and (m, parent, t) give (h, r′, t).
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from pathe.graph.numbering import TRIPLE, distinct

KINDS = 8


class Size(NamedTuple):
    triples: int
    entities: int
    relations: int = 200

    def __str__(self) -> str:
        return f"{self.triples:,} triples, {self.entities:,} entities, {self.relations:,} relations"


def generate(size: Size) -> np.ndarray:
    """int32 [triples, 3], distinct and shuffled. It takes at least three triples an entity, and four relations."""
    rng, half = np.random.default_rng(0), (size.relations - 2) // 2

    def skewed(count: int, among: int, power: float) -> np.ndarray:
        """The chance of number i falls as i^(1/power − 1)."""
        return (among * rng.random(count) ** power).astype(np.int32)

    def rows(heads: np.ndarray, relations: np.ndarray | int, tails: np.ndarray) -> np.ndarray:
        return np.stack(np.broadcast_arrays(heads, relations, tails), axis=1).astype(np.int32)

    def drawn(count: int) -> np.ndarray:
        heads = skewed(count, size.entities, 1.5)
        relations = 2 + (skewed(count, half, 3) + heads % KINDS * half // KINDS) % half
        return rows(heads, relations, skewed(count, size.entities, 4))

    parents = skewed(size.entities, size.entities, 2)
    ends = skewed(size.triples // 20 * 2, size.entities, 2).reshape(2, -1)
    premises = drawn(size.triples // 5)
    parts = [
        rows(ends[0], 0, ends[1]),
        rows(ends[1], 0, ends[0]),
        rows(np.arange(size.entities), 1, parents),
        premises,
        rows(premises[:, 0], premises[:, 1] + half, parents[premises[:, 2]]),
    ]
    triples = distinct(np.concatenate(parts))
    while len(triples) < size.triples:
        triples = distinct(np.concatenate([triples, drawn(size.triples - len(triples))]))
    # So that neither a label nor a row's place says which entities are hubs.
    triples[:, ::2] = rng.permutation(size.entities).astype(np.int32)[triples[:, ::2]]
    return triples[rng.permutation(len(triples))]


def frame(size: Size, entity: str = "entity/{}", relation: str = "rel/{}") -> pl.DataFrame:
    table = pl.DataFrame(generate(size), schema=TRIPLE, orient="row")
    return table.select(
        pl.format(form, name).alias(name) for name, form in zip(TRIPLE, (entity, relation, entity), strict=True)
    )


def write_splits(size: Size, folder: Path, held_out: int) -> None:
    """train.tsv, valid.tsv and test.tsv, the last two of `held_out` triples each. Every entity is in training."""
    table = frame(size)
    held = (table["relation"] != "rel/1").arg_true()[: 2 * held_out]
    folder.mkdir(parents=True, exist_ok=True)
    train = table.filter(~pl.int_range(pl.len()).is_in(held.implode()))
    parts = {"test": table[held[:held_out]], "valid": table[held[held_out:]], "train": train}
    for name, part in parts.items():
        part.write_csv(folder / f"{name}.tsv", separator="\t", include_header=False)
