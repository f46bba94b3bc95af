"""The verb `predict`: the best answers to one query or to many, or the best new pairs of a relation."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.numbering import NO_TRIPLES, TRIPLE
from pathe.io.columns import Columns
from pathe.io.reading import describe, read_beside, read_table
from pathe.models.checkpoint import Trained
from pathe.models.protocol import Path
from pathe.prediction.answers import as_edges, best_entities, best_relations, triple_rows
from pathe.prediction.delivery import Out, check_out, deliver
from pathe.prediction.discovery import discover
from pathe.prediction.explanations import find_paths, whole_paths
from pathe.prediction.labels import OPEN, Labels
from pathe.prediction.names import read_names
from pathe.prediction.predictor import Predictor, bind
from pathe.progress import progress_bar

MOST_DISCOVERIES = 100_000


def predict(
    model: Trained | str | os.PathLike[str],
    graph: Any,
    *,
    head: str | None = None,
    relation: str | None = None,
    tail: str | None = None,
    queries: Any = None,
    top: int = 10,
    candidates: Any = None,
    type: str | None = None,
    head_candidates: Any = None,
    head_type: str | None = None,
    include_known: bool = False,
    skip_unknown: bool = False,
    explain: bool = False,
    names: Any = None,
    columns: Columns = None,
    out: Out = None,
    progress: bool = False,
) -> pl.DataFrame | None:
    """Rank the missing part of a triple: rows of head, relation, tail, score, rank and known.

    Give two of head, relation and tail; or queries, a table with one of the three empty in each row; or a relation
    alone, for its best new pairs over the whole graph.
    candidates, type: the answers allowed, as a file, frame or list of labels, or as a type of the table `names`.
    With a relation alone they restrict the tails, and head_candidates and head_type the heads.
    out: a file to write, or a function to hand the batches to, in place of returning one frame.
    """
    given = {"head": head, "relation": relation, "tail": tail}
    parts = [field for field, label in given.items() if label is not None]
    discovery = parts == ["relation"]
    if parts if queries is not None else len(parts) != 2 and not discovery:
        raise PatheError(
            'give two of --head, --relation and --tail, as in --head Ada --relation "lives in"; '
            "or --relation alone, for its best new pairs; or --queries FILE alone"
        )
    if top < 1 or (discovery and top > MOST_DISCOVERIES):
        raise PatheError(
            f"--top is {top}, but must be at least 1, and at most {MOST_DISCOVERIES:,} for --relation alone"
        )
    if discovery and include_known:
        raise PatheError("--relation alone lists new pairs; rank its known facts with pathe score --relation")
    if not discovery and (head_candidates is not None or head_type is not None):
        raise PatheError("--head-candidates and --head-type go with --relation alone; use --candidates or --type")
    check_out(out, model, graph, queries, candidates, head_candidates, names)

    predictor = bind(model, graph, columns)
    where = "" if queries is None else describe(queries)
    table = _one_query(given) if queries is None else _read_queries(queries, predictor.graph, columns)
    labels = Labels(predictor.graph, None if names is None else read_names(names, predictor.graph), skip_unknown)
    asked, numbers = labels.triples(table, where, "queries")
    of_relations = table["relation"].is_null()
    if of_relations.any() and (type is not None or (candidates is not None and not of_relations.all())):
        raise PatheError("some queries ask for a relation, which no entity can answer; ask them without the candidates")
    allowed = labels.candidates(candidates, type, "relation" if of_relations.any() else "entity")
    if discovery:
        found, priorities = NO_TRIPLES, np.empty(0)
        if len(asked):
            heads = labels.candidates(head_candidates, head_type)
            found, priorities = discover(predictor, int(asked[0, 1]), top, heads, allowed)
        rows = triple_rows(found, score=predictor.whole(found)[0], rank=1 + np.arange(len(found)), priority=priorities)
        return deliver([labels.results(rows, whole_paths(predictor, found) if explain else None)], out)

    def batches() -> Iterator[pl.DataFrame]:
        with progress_bar("predicting", progress and queries is not None) as update:
            for batch in list(predictor.batches(len(asked))) or [slice(0, 0)]:
                rows = _answers(predictor, asked[batch], top, allowed, include_known)
                owners = rows["query"].to_numpy()
                paths = _paths(predictor, rows.select(TRIPLE).to_numpy(), asked[batch][owners]) if explain else None
                rows = rows.drop("query") if queries is None else rows.with_columns(query=numbers[batch][owners] + 1)
                yield labels.results(rows, paths)
                update(batch.stop / max(1, len(asked)), "")

    return deliver(batches(), out)


def _one_query(given: dict[str, str | None]) -> pl.DataFrame:
    """Its labels get the form that they would have in a file."""
    if empty := [field for field, label in given.items() if label is not None and not str(label).strip()]:
        raise PatheError(f"--{empty[0]} is empty; give a label, or leave the option out to ask for it")
    row = {field: "" if label is None else str(label) for field, label in given.items()}
    return read_table(pl.DataFrame([row]), (), optional=TRIPLE)


def _read_queries(source: Any, graph: Graph, columns: Columns) -> pl.DataFrame:
    table = read_beside(source, graph, columns, queries=True)
    empty = table.select(pl.sum_horizontal(pl.all().is_null())).to_series()
    if len(wrong := (empty != 1).arg_true()):
        raise PatheError(
            f"{describe(source)}, query {wrong[0] + 1}: {3 - empty[wrong[0]]} of head, relation and tail are given; "
            "give two and leave the third empty. Whole triples go to pathe score"
        )
    return table


def _answers(
    predictor: Predictor, asked: np.ndarray, top: int, candidates: np.ndarray | None, include_known: bool
) -> pl.DataFrame:
    """Rows (head, relation, tail, score, rank, query) for one batch of [Q, 3] triples with one part OPEN each."""
    edges = as_edges(asked, asked[:, 0] == OPEN, predictor.graph)
    of_relations = asked[:, 1] == OPEN
    found = [triple_rows(NO_TRIPLES, score=np.empty(0), rank=np.empty(0, int), query=np.empty(0, int))]
    for chosen, best, given in (
        (of_relations, best_relations, edges[:, ::2]),
        (~of_relations, best_entities, edges[:, :2]),
    ):
        if chosen.any():
            rows = best(predictor, given[chosen], top, candidates, include_known)
            found.append(rows.with_columns(query=np.flatnonzero(chosen)[rows["query"].to_numpy()]))
    return pl.concat(found).sort("query", maintain_order=True)


def _paths(predictor: Predictor, triples: np.ndarray, asked: np.ndarray) -> list[list[Path]]:
    """Explain each triple as it was scored: whole if its relation was asked for, and hidden if it is known."""
    whole = asked[:, 1] == OPEN
    rest = triples[~whole]
    one_way = iter(find_paths(predictor, rest, asked[~whole, 0] == OPEN, predictor.graph.contains(rest)))
    both_ways = iter(whole_paths(predictor, triples[whole]))
    return [next(both_ways if is_whole else one_way) for is_whole in whole]
