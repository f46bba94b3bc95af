"""Correlation over a handful of graphs, with exact p-values.

The usual approximations fail at such sizes: they give p = 0 for four graphs in the same order, which has chance 1/12.
Here p is the share of all n! pairings of the two samples whose coefficient is at least as far from zero.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from pathe.analysis.pooling import DIGITS
from pathe.errors import PatheError

FEWEST, MOST = 3, 9
RESAMPLES = 10_000


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean(-1, keepdims=True)


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    """Twice the distance of each average rank from the middle one."""
    return np.sign(values[..., :, None] - values[..., None, :]).sum(-1)


def _pair_signs(values: np.ndarray) -> np.ndarray:
    first, second = np.triu_indices(values.shape[-1], 1)
    return np.sign(values[..., first] - values[..., second])


COEFFICIENTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "pearson": _centred,
    "spearman": _centred_ranks,
    "kendall": _pair_signs,
}
"""Each coefficient (Kendall's is τ-b) is the cosine between these forms of the two samples."""


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@cache
def _orders(n: int) -> np.ndarray:
    """[n!, n], the identity first."""
    return np.array(list(permutations(range(n))), np.int8)


def correlate(metrics: np.ndarray, scores: np.ndarray) -> list[dict[str, Any]]:
    """For each row of the [M, n] metrics: n, and each coefficient with the [n] scores and its two-sided p.

    A metric's NaN leaves that graph out. With under three graphs, or a constant sample, the coefficients are None.
    """
    if len(scores) > MOST:
        raise PatheError(f"exact p-values try every order of the graphs, so give at most {MOST}, not {len(scores)}")
    shuffled: dict[bytes, dict[str, np.ndarray]] = {}
    cells = []
    for values in metrics:
        known = ~np.isnan(values)
        x, y = values[known], scores[known]
        cell: dict[str, Any] = {"n": len(x)} | {name + end: None for name in COEFFICIENTS for end in ("", "_p")}
        cells.append(cell)
        if len(x) < FEWEST or not np.ptp(x) or not np.ptp(y):
            continue
        if y.tobytes() not in shuffled:
            shuffled[y.tobytes()] = {name: _unit(form(y[_orders(len(y))])) for name, form in COEFFICIENTS.items()}
        for name, form in COEFFICIENTS.items():
            found = shuffled[y.tobytes()][name] @ _unit(form(x))
            cell[name] = round(float(found[0]), DIGITS) + 0.0  # never −0
            cell[f"{name}_p"] = float((abs(found) >= abs(found[0]) - 1e-12).mean())
    return cells


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, adjusted for having looked at all of them. Holm's method needs no independence."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)].tolist()


def bootstrap_interval(values: np.ndarray, scores: np.ndarray) -> list[float]:
    """Percentiles 2.5 and 97.5 of Pearson's r over seeded resamples of the graphs; constant ones are dropped."""
    picks = np.random.default_rng(0).integers(len(values), size=(RESAMPLES, len(values)))
    picks = picks[(np.ptp(values[picks], axis=1) > 0) & (np.ptp(scores[picks], axis=1) > 0)]
    found = (_unit(_centred(values[picks])) * _unit(_centred(scores[picks]))).sum(1)
    return np.percentile(found, [2.5, 97.5]).round(DIGITS).tolist()
