"""Look labels up, and renumber a graph to a model's relations."""

import dataclasses
import difflib
import logging
from collections.abc import Iterable, Sequence
from typing import overload

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.forking import refuse_lost_threads
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph
from pathe.graph.numbering import distinct

log = logging.getLogger(__name__)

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
    refuse_lost_threads()
    asked, table = (
        _series(labels).str.normalize("NFC").to_frame("label"),
        _series(known).to_frame("label").with_row_index("id"),
    )
    if len(asked) < len(table):
        table = table.filter(pl.col("label").is_in(asked["label"].implode()))
    ids = asked.join(table, on="label", how="left", maintain_order="left")["id"]
    return ids.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


def look_up(labels: Labels, known: Labels, noun: str, where: str = "") -> np.ndarray:
    """As `find`, but an unknown label is an error that names it, as a `noun` in `where`, with the nearest ones."""
    labels, known = _series(labels), _series(known)
    ids = find(labels, known)
    unknown = labels.filter(ids < 0).unique(maintain_order=True)
    if unknown.is_empty():
        return ids
    more = f" (and {len(unknown) - 1:,} more)" if len(unknown) > 1 else ""
    close = nearest(unknown[0] or "", known)
    hint = "nearest" if close else "known ones look like"
    shown = ", ".join(map(repr, close or known[:3]))
    raise PatheError(f"{where}{': ' if where else ''}unknown {noun} {unknown[0]!r}{more}; {hint}: {shown}")


def entity_ids(graph: Graph, labels: Labels, where: str = "") -> np.ndarray:
    return look_up(labels, graph.entities, "entity", where)


def relation_ids(graph: Graph, labels: Labels, where: str = "") -> np.ndarray:
    return look_up(labels, graph.relations, "relation", where)


@overload
def with_relations(numbered: Graph, relations: Sequence[str]) -> Graph: ...
@overload
def with_relations(numbered: Dataset, relations: Sequence[str]) -> Dataset: ...
def with_relations(numbered: Graph | Dataset, relations: Sequence[str]) -> Graph | Dataset:
    """The same entity ids, with the facts numbered by `Model.relations_for`. A graph remembers the result.

    Facts of other relations are left out, and counted aloud.
    """
    relations = tuple(relations)
    graph = numbered if isinstance(numbered, Graph) else numbered.train
    if graph.relations == relations:
        return numbered
    ids = find(graph.relations, relations)

    def renumber(triples: np.ndarray, noun: str) -> np.ndarray:
        known = ids[triples[:, 1]] >= 0
        if not known.all():
            unknown = [graph.relations[relation] for relation in np.unique(triples[~known, 1])]
            if noun == "facts" and not known.any():
                look_up(unknown, relations, "relation", "the model knows none of the graph's relations")
            more = f" and {len(unknown) - 3:,} more" if len(unknown) > 3 else ""
            close = nearest(unknown[0], sorted(set(relations) - set(graph.relations)), 1)
            hint = f"; for the first, did you mean {close[0]!r}?" if close else ""
            log.warning(
                f"left out {np.count_nonzero(~known):,} of {len(triples):,} {noun}, whose relations the model was not "
                f"trained on: {', '.join(map(repr, unknown[:3]))}{more}{hint}"
            )
        return distinct(np.stack([triples[:, 0], ids[triples[:, 1]], triples[:, 2]], axis=1)[known])

    if isinstance(numbered, Graph):
        return graph.derived(
            ("relations", relations),
            lambda: Graph(graph.entities, relations, renumber(graph.triples, "facts"), graph.table),
        )
    return dataclasses.replace(
        numbered,
        train=with_relations(graph, relations),
        valid=renumber(numbered.valid, "validation triples"),
        test=renumber(numbered.test, "test triples"),
        inference=numbered.inference and with_relations(numbered.inference, relations),
    )
