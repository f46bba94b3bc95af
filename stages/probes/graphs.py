"""The made-up graphs that the probes work on, and the files that a stage expects around it."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl
import yaml
from stage import graph_folder

RELATIONS = 8


def made_up(entities: int, draws: int, seed: int) -> np.ndarray:
    """[n, 3] distinct sorted triples, with hubs, leaves, loops, a symmetric relation and a pair of inverses."""
    rng = np.random.default_rng(seed)
    heads, relations = rng.integers(entities, size=draws), rng.integers(RELATIONS - 1, size=draws)
    # Odd relations lead to hubs, and even ones to the head's surroundings.
    hubs = rng.integers(1 + rng.integers(entities // 4, size=draws))
    tails = np.where(relations % 2, hubs, (heads + rng.integers(2 + relations)) % entities)
    triples = np.stack([heads, relations, tails], axis=1)
    symmetric, inverted = (triples[relations == relation, ::-1] for relation in (0, 2))
    inverted[:, 1] = RELATIONS - 1
    shape = entities, RELATIONS, entities
    keys = np.unique(np.ravel_multi_index(tuple(np.concatenate([triples, symmetric, inverted]).T), shape))
    return np.stack(np.unravel_index(keys, shape), axis=1).astype(np.int32)


def labelled(triples: np.ndarray, prefix: str = "e") -> pl.DataFrame:
    rows = [(f"{prefix}{head}", f"r{relation}", f"{prefix}{tail}") for head, relation, tail in triples.tolist()]
    return pl.DataFrame(rows, schema=["head", "relation", "tail"], orient="row")


def splits(seed: int, *, by_pair: bool = False, prefix: str = "e") -> dict[str, pl.DataFrame]:
    """A tenth each for valid and test, which also name an entity that training lacks.

    by_pair: no held-out pair of entities is linked in training, as in FB15k-237.
    """
    entities = 150
    triples, rng = made_up(entities, 600, seed), np.random.default_rng(seed)
    ends = np.sort(triples[:, ::2], axis=1)
    tenth = rng.integers(10, size=(entities, entities))[tuple(ends.T)] if by_pair else rng.integers(10, size=len(ends))
    parts = {
        "train": triples[tenth > 1],
        "valid": np.vstack([triples[tenth == 0], [entities, 1, 0]]),
        "test": np.vstack([triples[tenth == 1], [0, 3, entities + 1]]),
    }
    return {name: labelled(part, prefix) for name, part in parts.items()}


def write_graphs() -> None:
    """`plain` is split at random. `inductive` is split by pair, and is ranked on a second graph."""
    folders = {
        "plain": splits(0),
        "inductive": splits(1, by_pair=True),
        "inductive/inference": splits(2, prefix="new"),
    }
    for graph, tables in folders.items():
        graph_folder(graph).mkdir(parents=True)
        for name, table in tables.items():
            table.write_parquet(graph_folder(graph) / f"{name}.parquet")


def write_described() -> Path:
    """A description of facts and of an entity table, whose texts name neighbours. Returns its folder."""
    entities, rng = 150, np.random.default_rng(0)
    triples = made_up(entities, 600, 3)
    words = ["".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 6)) for _ in range(entities + 1)]
    rows = []
    for entity in range(entities + 1):  # the last has no fact
        neighbours = " and ".join(words[tail] for tail in triples[triples[:, 0] == entity, 2][:3])
        description = f"one of the {words[entity // 10]}s, near {neighbours}"
        rows.append((f"e{entity}", words[entity], description, f"group {entity // 30}", entity * 1.5))
    folder = Path("described")
    folder.mkdir()
    labelled(triples).write_csv(folder / "facts.csv")
    pl.DataFrame(rows, ["id", "name", "description", "group", "size"], orient="row").write_csv(folder / "entities.csv")
    table = {"file": "entities.csv", "id": "id", "name": "name", "description": "description"}
    description = {"facts": [{"file": "facts.csv"}], "entities": [table | {"attributes": ["group", "size"]}]}
    (folder / "graph.yaml").write_text(yaml.safe_dump(description), encoding="utf-8")
    return folder


def write_params(**blocks: Any) -> None:
    Path("params.yaml").write_text(yaml.safe_dump(blocks), encoding="utf-8")


def digest(file: Path) -> str:
    """Of a Parquet file's columns and values, which unlike its bytes do not depend on the library that wrote it."""
    table = pl.read_parquet(file)
    return hashlib.sha256(repr((table.columns, table.rows())).encode()).hexdigest()[:16]


@contextmanager
def lowered(limits: dict[str, int]) -> Iterator[list[int]]:
    """Set the library's constants, by their dotted names, so that a small graph takes the branches of a large one.

    Yields their real values, which belong in the fingerprint since nothing else there shows them.
    """
    real = [resolve_name(name) for name in limits]
    with ExitStack() as stack:
        for name, value in limits.items():
            stack.enter_context(patch(name, value))
        yield real
