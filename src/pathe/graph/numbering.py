"""From labels to ids and back. Ids follow sorted labels, so the order of a file's rows decides nothing."""

import hashlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from pathe.errors import option
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph
from pathe.graph.limits import check_entities, check_limit

TRIPLE = ("head", "relation", "tail")
NO_TRIPLES = np.empty((0, 3), np.int32)


def distinct(triples: np.ndarray) -> np.ndarray:
    """int32 [n, 3]: the triples sorted, each once."""
    if not len(triples):
        return NO_TRIPLES
    shape = [int(column.max()) + 1 for column in triples.T]
    keys = np.sort(np.ravel_multi_index(tuple(triples.T), shape))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.stack(np.unravel_index(keys, shape), axis=1, dtype=np.int32, casting="same_kind")


def _number(columns: list[pl.Series]) -> tuple[pl.Series, list[np.ndarray]]:
    """The sorted labels of all the columns, and each column as positions among them."""
    codes = pl.concat(columns).cast(pl.Categorical(pl.Categories.random()))
    labels = codes.unique()
    order = labels.cast(pl.String).arg_sort()
    ids = np.empty(len(labels), np.int32)
    ids[labels.to_physical().gather(order).to_numpy()] = np.arange(len(labels))
    stops = np.cumsum([len(column) for column in columns])
    return labels.cast(pl.String).gather(order), np.split(ids[codes.to_physical().to_numpy()], stops[:-1])


def number(where: str, tables: Sequence[pl.DataFrame]) -> tuple[pl.Series, tuple[str, ...], list[np.ndarray]]:
    """The entities and the relations of tables of labelled triples, and each table as int32 [n, 3], row for row."""
    middles = [table["relation"] for table in tables]
    advice = f"if the relation is in another column, name the columns with {option('columns')}"
    check_limit(where, "relations", pl.concat(middles).n_unique(), advice)
    ends = [table[side] for table in tables for side in ("head", "tail")]
    check_entities(where, [column.to_frame("label").lazy() for column in ends], sum(map(len, ends)))
    relations, relation_ids = _number(middles)
    entities, end_ids = _number(ends)
    triples = [np.stack(columns, axis=1) for columns in zip(end_ids[::2], relation_ids, end_ids[1::2], strict=True)]
    return entities.alias("entity"), tuple(relations), triples


def assemble(graph: Graph, valid: np.ndarray, test: np.ndarray, inference: Dataset | None = None) -> Dataset:
    """Number the entities as a `Dataset` does, from any numbering in the order of their labels."""
    splits = graph.triples, valid, test
    first = np.full(graph.num_entities, len(splits), np.int8)
    for index in reversed(range(len(splits))):
        first[splits[index][:, ::2]] = index
    order = np.argsort(first, kind="stable")
    ids = np.empty(len(order), np.int32)
    ids[order] = np.arange(len(order))
    train, valid, test = (np.stack([ids[part[:, 0]], part[:, 1], ids[part[:, 2]]], axis=1) for part in splits)
    entities = graph.entities.gather(order[: np.count_nonzero(first < len(splits))])
    # Training entities keep their order, so the training triples are still sorted.
    context = Graph(entities[: int(np.count_nonzero(first == 0))], graph.relations, train, graph.table)
    return Dataset(train=context, valid=distinct(valid), test=distinct(test), entities=entities, inference=inference)


def labelled(graph: Graph, triples: np.ndarray) -> pl.DataFrame:
    """[n, 3] ids as a table of head, relation and tail labels."""
    labels = graph.entities, pl.Series(graph.relations, dtype=pl.String), graph.entities
    return pl.DataFrame({name: own.gather(ids) for name, own, ids in zip(TRIPLE, labels, triples.T, strict=True)})


def fingerprint(graph: Graph) -> str:
    """A digest of the labelled triples, whatever file they came from and whichever unused labels the graph has."""
    digest = hashlib.sha256()
    relations = pl.Series(graph.relations, dtype=pl.String)
    for labels, ids in (graph.entities, graph.triples[:, ::2]), (relations, graph.triples[:, 1]):
        used = np.bincount(ids.ravel(), minlength=len(labels)) > 0
        digest.update(labels.filter(used).str.join("\0").item().encode())
        digest.update((np.cumsum(used) - 1).astype("<i4")[ids].tobytes())
    return digest.hexdigest()
