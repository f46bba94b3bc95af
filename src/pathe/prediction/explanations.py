"""Paths as triples of labels, and as a line of text from the head to the tail."""

from dataclasses import replace

import numpy as np
import polars as pl

from pathe.graph.graph import Graph, inverse
from pathe.models.protocol import Path
from pathe.prediction.answers import as_edges, as_triples
from pathe.prediction.predictor import Predictor

PATHS = 3
"""The most paths shown for one triple."""
PRIOR_ALONE = "no path raises this score: the prior alone carries it"


def find_paths(
    predictor: Predictor, triples: np.ndarray, backward: np.ndarray, hidden: np.ndarray, top: int = PATHS
) -> list[list[Path]]:
    """The best paths for each of the [n, 3] triples, every one written from the head to the tail.

    backward: bool [n], the triples whose head was asked for. hidden: bool [n], those scored with their fact hidden.
    """
    count = predictor.graph.num_relations
    edges = as_edges(triples, backward, predictor.graph)
    found: list[list[Path]] = [[] for _ in edges]
    for rows, hiding in ((np.flatnonzero(hidden), predictor.hiding), (np.flatnonzero(~hidden), None)):
        for batch in predictor.batches(len(rows)):
            for row, paths in zip(rows[batch], predictor.scorer.paths(edges[rows[batch]], hiding, top), strict=True):
                found[row] = [_turned(path, count) for path in paths] if backward[row] else paths
    return found


def whole_paths(predictor: Predictor, triples: np.ndarray) -> list[list[Path]]:
    """The same for triples scored in both directions. A path weighs the mean of its two weights, a missing one as 0."""
    count = len(triples)
    backward = np.arange(2 * count) >= count
    found = find_paths(predictor, np.tile(triples, (2, 1)), backward, np.ones_like(backward), top=10 * PATHS)
    merged = []
    for ahead, behind in zip(found[:count], found[count:], strict=True):
        paths: dict[tuple[int, ...], Path] = {}
        for path in ahead + behind:
            key = tuple(path.edges.flat)
            paths[key] = replace(path, weight=path.weight / 2 + (paths[key].weight if key in paths else 0))
        merged.append(sorted(paths.values(), key=lambda path: -path.weight)[:PATHS])
    return merged


def _turned(path: Path, num_relations: int) -> Path:
    edges = path.edges[::-1, ::-1].copy()
    edges[:, 1] = inverse(edges[:, 1], num_relations)
    return replace(path, edges=edges)


def path_triples(graph: Graph, found: list[list[Path]]) -> pl.Series:
    """For each row, a list of {weight, triples}, the triples as the graph states them."""
    rows = [[{"weight": path.weight, "triples": _stated(graph, path)} for path in paths] for paths in found]
    return pl.Series(rows, dtype=pl.List(pl.Struct({"weight": pl.Float64, "triples": pl.List(pl.List(pl.String))})))


def _stated(graph: Graph, path: Path) -> list[list[str]]:
    triples = as_triples(path.edges, graph).tolist()
    return [[graph.entities[head], graph.relations[relation], graph.entities[tail]] for head, relation, tail in triples]


def path_lines(graph: Graph, found: list[list[Path]]) -> pl.Series:
    """For each row, a line of text for each path, or one that says that there is none."""
    rows = [[_line(graph, path) for path in paths] or [PRIOR_ALONE] for paths in found]
    return pl.Series(rows, dtype=pl.List(pl.String))


def _line(graph: Graph, path: Path) -> str:
    line = graph.entities[int(path.edges[0, 0])]
    for _, kind, target in path.edges.tolist():
        back, relation = divmod(kind, graph.num_relations)
        line += (" ←{}— {}" if back else " —{}→ {}").format(graph.relations[relation], graph.entities[target])
    return line
