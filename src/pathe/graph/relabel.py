"""Look labels up, and renumber a graph to a model's relations."""

import dataclasses
import difflib
from collections.abc import Iterable, Sequence
from typing import overload

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph
from pathe.graph.numbering import distinct

Labels = Iterable[str] | pl.Series

_SHORTLIST = 500


def _text(label: object) -> str:
    return str(label).encode(errors="replace").decode()  # a command line may hold bytes that are no text


def _series(labels: Labels) -> pl.Series:
    return labels if isinstance(labels, pl.Series) else pl.Series([_text(label) for label in labels], dtype=pl.String)


def nearest(label: str, known: Labels, count: int = 3) -> list[str]:
    """The known labels that look most like `label`: first those that hold it, whatever the case."""
    text = label.lower()[:100]
    table = _series(known).to_frame("label").with_columns(lower=pl.col("label").str.to_lowercase())
    lower = pl.col("lower")
    if len(table) > _SHORTLIST:
        # difflib takes too long on millions of labels; shared letter pairs pick those worth comparing.
        pairs = sorted({text[start : start + 2] for start in range(max(1, len(text) - 1))})
        shared = lower.str.extract_many(pairs, overlapping=True).list.n_unique()
        table = table.top_k(_SHORTLIST, by=[shared / (lower.str.len_chars() + len(text)), "label"])
    holding = table.filter(lower.str.contains(text, literal=True)).sort(lower.str.len_chars(), "label")
    originals = dict(zip(table["lower"], table["label"], strict=True))
    close = [originals[match] for match in difflib.get_close_matches(text, originals, count, cutoff=0.5)]
    return list(dict.fromkeys([*holding["label"][:count], *close]))[:count]


def find(labels: Labels, known: Labels) -> np.ndarray:
    """int32 [n]: the position of each label among the distinct `known` ones, or -1."""
    asked, table = (
        _series(labels).str.normalize("NFC").to_frame("label"),
        _series(known).to_frame("label").with_row_index("id"),
    )
    if len(asked) < len(table):
        table = table.filter(pl.col("label").is_in(asked["label"].implode()))
    ids = asked.join(table, on="label", how="left", maintain_order="left")["id"]
    return ids.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


def look_up(labels: Labels, known: Labels, kind: str, where: str = "") -> np.ndarray:
    """As `find`, but an unknown label is an error that names it, as a `kind` in `where`, with the nearest ones."""
    labels, known = _series(labels), _series(known)
    ids = find(labels, known)
    unknown = labels.filter(ids < 0).unique(maintain_order=True)
    if unknown.is_empty():
        return ids
    more = f" (and {len(unknown) - 1:,} more)" if len(unknown) > 1 else ""
    close = nearest(unknown[0] or "", known)
    hint = "nearest" if close else "known ones look like"
    shown = ", ".join(map(repr, close or known[:3]))
    raise PatheError(f"{where}{': ' if where else ''}unknown {kind} {unknown[0]!r}{more}; {hint}: {shown}")


def entity_ids(graph: Graph, labels: Labels, where: str = "") -> np.ndarray:
    return look_up(labels, graph.entities, "entity", where)


def relation_ids(graph: Graph, labels: Labels, where: str = "") -> np.ndarray:
    return look_up(labels, graph.relations, "relation", where)


@overload
def with_relations(numbered: Graph, relations: Sequence[str]) -> Graph: ...
@overload
def with_relations(numbered: Dataset, relations: Sequence[str]) -> Dataset: ...
def with_relations(numbered: Graph | Dataset, relations: Sequence[str]) -> Graph | Dataset:
    """The same facts and entity ids, numbered by a model's relations. A graph remembers the result."""
    relations = tuple(relations)
    graph = numbered if isinstance(numbered, Graph) else numbered.train
    if graph.relations == relations:
        return numbered

    def renumber(triples: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(np.bincount(triples[:, 1]))
        ids = np.zeros(graph.num_relations, np.int32)
        labels = [graph.relations[relation] for relation in used]
        ids[used] = look_up(labels, relations, "relation", "the model knows only the relations it was trained on")
        return distinct(np.stack([triples[:, 0], ids[triples[:, 1]], triples[:, 2]], axis=1))

    if isinstance(numbered, Graph):
        return graph.derived(
            ("relations", relations), lambda: Graph(graph.entities, relations, renumber(graph.triples), graph.table)
        )
    return dataclasses.replace(
        numbered,
        train=with_relations(graph, relations),
        valid=renumber(numbered.valid),
        test=renumber(numbered.test),
        inference=numbered.inference and with_relations(numbered.inference, relations),
    )
