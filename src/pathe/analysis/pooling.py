"""Least squares of ln(rank) on ln(1 + covariate), and MRR reweighted by degree: within a graph, and across graphs.

A regression needs only each graph's means and covariances, so graphs are pooled without their queries at hand.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

COVARIATES = ("answer_degree", "answer_types", "k", "anchor_degree", "relation_frequency")
CONTROLS = {"graph_only": 0, "graph_and_degree": 1, "graph_and_all_covariates": len(COVARIATES)}
"""The pooled regressions, and how many of the covariates each takes."""
DIGITS = 10
"""Results are rounded, since the last bits of a matrix product depend on the thread count."""

Moments = Mapping[str, Any]


def moments(covariates: np.ndarray, ranks: np.ndarray) -> dict[str, Any]:
    """Count, means and covariances of ln(1 + x) for the [Q, 5] covariates, and last of ln(rank)."""
    logs = np.column_stack([np.log1p(covariates), np.log(ranks)])
    covariance = np.cov(logs - logs[0], rowvar=False, bias=True)  # shifted, so that a constant gives exactly 0
    return {
        "n": len(logs),
        "mean": logs.mean(0).round(DIGITS).tolist(),
        "covariance": covariance.round(DIGITS).tolist(),
    }


def _fit(covariance: np.ndarray, count: int) -> tuple[np.ndarray, float, bool]:
    """The slopes of the first `count` variables, the variance that they explain, and whether the slopes are unique."""
    inputs, cross = covariance[:count, :count], covariance[:count, -1]
    slopes, _, rank, _ = np.linalg.lstsq(inputs, cross, rcond=1e-8)
    return slopes, slopes @ cross, rank == np.count_nonzero(inputs.diagonal())


def standardised_ols(graph: Moments) -> dict[str, float | None]:
    """Coefficients between z-scored variables, and R². Constant or collinear covariates leave them None."""
    covariance = np.array(graph["covariance"])
    *spreads, spread = np.sqrt(covariance.diagonal())
    if not spread:
        return dict.fromkeys([*COVARIATES, "r2"])
    slopes, explained, unique = _fit(covariance, len(COVARIATES))
    return {
        name: round(float(slope * own / spread), DIGITS) if own and unique else None
        for name, slope, own in zip(COVARIATES, slopes, spreads, strict=True)
    } | {"r2": round(float(explained / spread**2), DIGITS)}


def pooled_regression(graphs: Mapping[str, Moments], count: int) -> tuple[float | None, dict[str, float]]:
    """R² over all queries with an intercept for each graph and `count` covariates; each intercept less the first."""
    sizes, means, covariances = (
        np.array([graph[key] for graph in graphs.values()]) for key in ("n", "mean", "covariance")
    )
    within = np.average(covariances, axis=0, weights=sizes)
    slopes, explained, _ = _fit(within, count)
    between = float(np.cov(means[:, -1] - means[0, -1], fweights=sizes, bias=True))
    total = between + within[-1, -1]
    intercepts = means[:, -1] - means[:, :count] @ slopes
    gaps = (intercepts - intercepts[0]).round(DIGITS).tolist()
    return round(float((between + explained) / total), DIGITS) if total else None, dict(zip(graphs, gaps, strict=True))


def reweighted_mrr(rates: Sequence[float | None], counts: Sequence[int]) -> float | None:
    """One graph's MRR in each bin, averaged with another's numbers of queries, over the bins that have an MRR."""
    shared = [(rate, count) for rate, count in zip(rates, counts, strict=True) if rate is not None]
    total = sum(count for _, count in shared)
    return sum(rate * count for rate, count in shared) / total if total else None
