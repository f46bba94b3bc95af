"""A graph as the user gave it, whole or in splits."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from pathe.graph import numbering
from pathe.graph.dataset import Dataset
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph
from pathe.graph.numbering import NO_TRIPLES, assemble, distinct
from pathe.graph.relabel import find, relation_ids
from pathe.graph.splitting import TEST, TRAIN, VALID, SplitRule, split

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Source:
    name: str
    """What messages call it."""
    given: Graph
    """The triples of the one file or of the training file, over the sorted labels of every split."""
    held_out: Mapping[str, np.ndarray]
    """The splits that were given, under "valid" and "test": distinct triples that `given` lacks."""
    is_split: bool
    """Whether the user chose the training triples, rather than giving one table."""
    inference: "Source | None" = None
    files: tuple[Path, ...] = ()
    """The files that it was read from, which no output may replace."""
    times: pl.Series | None = None
    """The earliest time of each triple of `given`, or null, if any has one."""

    def __repr__(self) -> str:
        sizes = {"train" if self.is_split else "triples": self.given.triples, **self.held_out}
        counts = ", ".join(f"{name}={len(triples)}" for name, triples in sizes.items())
        return (
            f"Source({self.name!r}, entities={self.given.num_entities}, relations={self.given.num_relations}, {counts})"
        )

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the one file's triples, or of the training file's."""
        return numbering.fingerprint(self.given)

    def whole(self) -> Graph:
        """Every fact of every split, as the context for predictions. An inference graph is no part of it."""
        return self._whole

    @cached_property
    def _whole(self) -> Graph:
        if not self.held_out:
            return self.given
        triples = distinct(np.concatenate([self.given.triples, *self.held_out.values()]))
        return Graph(self.given.entities, self.given.relations, triples, self.given.table)

    def dataset(
        self, split_seed: int | SplitRule = 0, targets: Sequence[str] = (), earlier: np.ndarray | None = None
    ) -> Dataset:
        """The given splits as they are. What is missing is cut at random by the seed, or by a whole rule.

        targets: the relations to cut from, if not all. earlier: the places that an earlier training gave to `given`.
        """
        rule = split_seed if isinstance(split_seed, SplitRule) else SplitRule(seed=split_seed)
        wanted = relation_ids(self.given, targets, self.name).tolist()
        graph, held_out = self.given, dict(self.held_out)
        if "valid" not in held_out:
            names = {"valid": VALID} if self.is_split else {"valid": VALID, "test": TEST}
            places = split(self.name, graph, rule, targets=wanted, parts=len(names), times=self.times, earlier=earlier)
            held_out |= {name: graph.triples[places == place] for name, place in names.items()}
            graph = Graph(graph.entities, graph.relations, graph.triples[places == TRAIN], graph.table)
            sizes = " and ".join(f"{len(held_out[name]):,} as {name}" for name in names)
            log.info("%s: of %s triples, held out %s", self.name, f"{len(self.given.triples):,}", sizes)
        known = _stated_relations(graph)
        inference = None
        if self.inference:
            new = sorted(set(_stated_relations(self.inference.given)) - set(known))
            inference = self.inference._numbered(self.inference.given, self.inference.held_out, (*known, *new))
        return self._numbered(graph, held_out, known, inference)

    def _numbered(
        self,
        graph: Graph,
        held_out: Mapping[str, np.ndarray],
        relations: tuple[str, ...],
        inference: Dataset | None = None,
    ) -> Dataset:
        """Number by these relations, which cover the graph's. No model can score a triple of any other."""
        ids = find(graph.relations, relations)
        splits = {"train": graph.triples, "valid": NO_TRIPLES, "test": NO_TRIPLES, **held_out}
        if graph.relations != relations:
            for name, triples in splits.items():
                renumbered = ids[triples[:, 1]]
                if len(lost := triples[renumbered < 0]):
                    text = "%s: left out %d %s triples whose relation is not in training, such as %r"
                    log.warning(text, self.name, len(lost), name, graph.relations[lost[0, 1]])
                splits[name] = distinct(np.stack([triples[:, 0], renumbered, triples[:, 2]], axis=1)[renumbered >= 0])
        train = Graph(graph.entities, relations, splits["train"], graph.table)
        return assemble(train, splits["valid"], splits["test"], inference)


def _stated_relations(graph: Graph) -> tuple[str, ...]:
    return tuple(graph.relations[relation] for relation in np.flatnonzero(np.bincount(graph.triples[:, 1])))


def from_tables(
    name: str,
    tables: Mapping[str, pl.DataFrame],
    *,
    is_split: bool,
    inference: Source | None = None,
    table: EntityTable | None = None,
    files: Sequence[Path] = (),
) -> Source:
    """tables: labelled triples under "train" and, if given, "valid" and "test". Repeats are removed aloud.

    The training table may have a column `time`, of any type that sorts.
    """
    entities, relations, numbered = numbering.number(name, list(tables.values()))
    _note_lookalikes(name, "relations", pl.Series(relations, dtype=pl.String), loosely=True)
    _note_lookalikes(name, "entities", entities, loosely=False)
    splits = {}
    for part, rows in zip(tables, numbered, strict=True):
        splits[part] = distinct(rows)
        if repeats := len(rows) - len(splits[part]):
            log.warning("%s: removed %d duplicate triples%s", name, repeats, f" from {part}" if is_split else "")
    given = Graph(entities, relations, splits.pop("train"), table)
    for part, triples in splits.items():
        leaked = given.contains(triples)
        if leaked.any():
            log.warning("%s: removed %d %s triples that are also in train", name, leaked.sum(), part)
            splits[part] = triples[~leaked]
    if len(splits) == 2 and (both := Graph(entities, relations, splits["valid"]).contains(splits["test"]).sum()):
        log.warning("%s: %d test triples are also in valid, which chooses the weights; both keep them", name, both)
    times = _earliest_times(numbered[list(tables).index("train")], tables["train"].get_column("time", default=None))
    return Source(
        name=name, given=given, held_out=splits, is_split=is_split, inference=inference, files=tuple(files), times=times
    )


def _earliest_times(rows: np.ndarray, times: pl.Series | None) -> pl.Series | None:
    """For each distinct triple of the [n, 3] rows, in order. One that is also listed without a time has none."""
    if times is None or times.null_count() == len(times):
        return None
    keys = np.ravel_multi_index(tuple(rows.T), tuple(rows.max(axis=0) + 1))
    timed = pl.DataFrame({"key": keys, "time": times}).sort("key", "time", nulls_last=False)
    return timed.filter(pl.col("key").is_first_distinct())["time"]


def _note_lookalikes(name: str, noun: str, labels: pl.Series, *, loosely: bool) -> None:
    """Name labels that a person would take for one. loosely: whatever their case and their final full stop."""
    if not loosely and not labels.str.contains(r"[^ -~]|  ").any():
        return
    looks = labels.str.normalize("NFKC").str.replace_all(r"\p{Cf}", "").str.replace_all(r"\s+", " ")
    looks = looks.str.to_lowercase().str.strip_suffix(".") if loosely else looks
    if (alike := looks.is_duplicated()).any():
        first, second = labels.filter(looks == looks.filter(alike)[0])[:2]
        log.warning(
            "%s: %d %s look like another but are kept apart, such as %a and %a", name, alike.sum(), noun, first, second
        )
