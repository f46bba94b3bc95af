"""A discrete power law for the largest degrees (Clauset, Shalizi and Newman), as the `powerlaw` package 2.0 fits it.

The package passes over every entity for each candidate xmin. So xmin is chosen here, by its rules but on the histogram
of the degrees, and the package fits that one tail.
"""

import warnings

import numpy as np
import powerlaw
from scipy.optimize import minimize_scalar
from scipy.special import zeta

from pathe.analysis.structure.values import Metrics
from pathe.graph.graph import Graph

_RIVALS = ("lognormal", "exponential", "stretched_exponential")
_STEEPEST = 3
"""A tail with a larger exponent is passed over."""


def power_law_metrics(graph: Graph) -> Metrics:
    """All None where there are under four different degrees, or every tail is too steep."""
    names = ["alpha", "xmin", "sigma", *(f"{measure}_{rival}" for rival in _RIVALS for measure in ("llr", "p"))]
    values: list[float | None] = [None] * len(names)
    if xmin := best_xmin(graph.degrees):
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):  # a rival may fit very badly
            fit = powerlaw.Fit(np.sort(graph.degrees[graph.degrees >= xmin]), discrete=True, xmin=xmin, verbose=0)
            values = [fit.power_law.alpha, xmin, fit.power_law.standard_err]
            values += [value for rival in _RIVALS for value in fit.distribution_compare("power_law", rival)]
    return {f"powerlaw_{name}": value for name, value in zip(names, values, strict=True)}


def best_xmin(degrees: np.ndarray) -> int | None:
    """The degree from which on the fit has the smallest Kolmogorov-Smirnov distance."""
    values, counts = np.unique(degrees, return_counts=True)
    gaps = {}
    for first in range(len(values) - 2 if len(values) > 3 else 0):
        tail, shares = values[first:], counts[first:] / counts[first:].sum()
        if alpha := _exponent(tail[0], shares @ np.log(tail)):
            fitted = 1 - zeta(alpha, tail) / zeta(alpha, tail[0])
            gaps[int(tail[0])] = np.abs(np.cumsum(shares) - shares - fitted).max()
    return min(gaps, key=gaps.__getitem__, default=None)


def _exponent(xmin: int, mean_log: float) -> float | None:
    """The most likely exponent: in closed form where that is accurate, and None where it is at the limit."""
    alpha = 1 + 1 / (mean_log - np.log(xmin - 0.5))
    if xmin >= 10 and alpha > 1.5:
        return alpha if alpha < _STEEPEST else None
    alpha = minimize_scalar(lambda a: a * mean_log + np.log(zeta(a, xmin)), bounds=(1, _STEEPEST)).x
    return alpha if alpha < _STEEPEST - 0.01 else None
