"""Which structural metrics go with a model's scores from graph to graph. With so few graphs it is exploratory."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from pathe.analysis.permutation import COEFFICIENTS, bootstrap_interval, correlate, holm
from pathe.analysis.pooling import DIGITS

METRICS = {
    "num_relations": 1,
    "relations_per_entity": 1,
    "triples_per_entity": 1,
    "degree_mean": 1,
    "degree_median": 1,
    "degree_skewness": -1,
    "degree_share_le_5": -1,
    "relation_entropy": 1,
    "relation_entropy_norm": 1,
    "relation_gini": -1,
    "relation_share_top_2": -1,
    "entity_relations_mean": 1,
    "context_unique_fraction": 1,
    "context_class_max": -1,
    "context_class_mean": -1,
    "paths_per_entity_mean": 1,
    "path_nodes_mean": 1,
    "path_sequences_mean": 1,
    "path_relations_mean": 1,
    "lcc_fraction": 1,
    "clustering_mean": 1,
    "transitivity": 1,
    "reciprocity_untyped": 1,
    "assortativity": 0,
    "relation_graph_density": 1,
    "degree_entropy": 1,
    "entropy_tail_given_relation": 0,
    "entropy_relation_given_pair": 0,
    "metapaths_2_ratio": 1,
}
"""The article's choice, and whether it expects more of each to help (1), to hurt (−1), or neither."""
_LONG_ONLY = {
    *("relations_per_entity", "triples_per_entity", "degree_skewness", "entity_relations_mean"),
    *("path_relations_mean", "transitivity", "reciprocity_untyped", "assortativity"),
}
SHORT = tuple(name for name in METRICS if name not in _LONG_ONLY)
"""The metrics of the article's short table."""
INDUCTIVE_METRICS = tuple(
    f"inference_{name}"
    for name in (
        *("num_relations", "num_entities", "num_triples", "degree_mean"),
        *("context_distinct_fraction", "context_unique_fraction"),
    )
)
_EFFECTS = {"large": 0.5, "medium": 0.3, "small": 0.1, "negligible": 0.0}

Structures = Mapping[str, Mapping[str, Any]]
"""For each graph, its metrics; None where one is undefined."""
Scores = Mapping[str, float]
"""For each graph that has a result, a model's score."""


def _samples(structures: Structures, names: Sequence[str], scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    values = np.array([[structures[graph][name] for graph in scores] for name in names], float)
    return values, np.array(list(scores.values()), float)


def transductive(structures: Structures, targets: Mapping[str, Scores]) -> dict[str, Any]:
    """For each target and metric a cell of coefficients and how to read them, and intervals for the ten largest."""
    cells: dict[str, dict[str, Any]] = {}
    for target, scores in targets.items():
        values, y = _samples(structures, list(METRICS), scores)
        cells[target] = {
            name: cell | _reading(cell, x, y, expected)
            for (name, expected), x, cell in zip(METRICS.items(), values, correlate(values, y), strict=True)
        }
    tested = [(target, name) for target in cells for name in METRICS if cells[target][name]["pearson"] is not None]
    adjusted = holm([cells[target][name]["spearman_p"] for target, name in tested])
    for (target, name), p in zip(tested, adjusted, strict=True):
        cells[target][name]["spearman_p_holm"] = p

    intervals = []
    short = [(target, name) for target, name in tested if name in SHORT]
    for target, name in sorted(short, key=lambda key: -abs(cells[key[0]][key[1]]["pearson"]))[:10]:
        (x,), y = _samples(structures, [name], targets[target])
        intervals.append({"target": target, "metric": name, "interval": bootstrap_interval(*_known(x, y))})
    return {"scores": dict(targets), "comparisons": len(tested), "cells": cells, "bootstrap": intervals}


def _known(values: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values[~np.isnan(values)], scores[~np.isnan(values)]


def _reading(cell: Mapping[str, Any], values: np.ndarray, scores: np.ndarray, expected: int) -> dict[str, Any]:
    """Concordance is a coefficient with its sign turned so that the expected direction is positive."""
    reading = dict.fromkeys(
        ["spearman_p_holm", "effect", "signs_agree", "spearman_concordance", "kendall_concordance", "separates_halves"]
    )
    if cell["pearson"] is None:
        return reading
    values, scores = _known(values, scores)
    low, high = values[scores < np.median(scores)], values[scores > np.median(scores)]
    if len(low) and len(high):
        reading["separates_halves"] = bool(low.max() < high.min() or high.max() < low.min())
    if expected:
        reading |= {f"{name}_concordance": expected * cell[name] + 0.0 for name in ("spearman", "kendall")}
    return reading | {
        "effect": next(label for label, least in _EFFECTS.items() if abs(cell["pearson"]) >= least),
        "signs_agree": len({cell[name] > 0 for name in COEFFICIENTS if cell[name]}) <= 1,
    }


def inductive(structures: Structures, families: Mapping[str, Scores]) -> dict[str, Any]:
    """Coefficients over all splits, which mostly tell the families apart, and then inside each family."""
    samples = {"pooled": {graph: score for scores in families.values() for graph, score in scores.items()}, **families}
    return {
        sample: dict(zip(INDUCTIVE_METRICS, correlate(*_samples(structures, INDUCTIVE_METRICS, scores)), strict=True))
        for sample, scores in samples.items()
    }


def profiles(structures: Structures) -> dict[str, Any]:
    """For each metric: its values, their z-scores over the graphs, and 100·(a − b)/|b| for each pair of graphs."""
    found = {}
    for name in METRICS:
        values = {graph: metrics[name] for graph, metrics in structures.items() if metrics[name] is not None}
        sample = np.array(list(values.values()), float)
        scores = ((sample - sample.mean()) / sample.std()).round(DIGITS).tolist() if len(set(sample)) > 1 else None
        blank = dict.fromkeys(structures)
        found[name] = {
            "values": blank | values,
            "z": blank | dict(zip(values, scores or [], strict=False)),
            "percent_above": {
                f"{a} {b}": 100 * (values[a] - values[b]) / abs(values[b]) if a in values and values.get(b) else None
                for a, b in combinations(structures, 2)
            },
        }
    return found
