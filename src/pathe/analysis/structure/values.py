"""The arithmetic that the topics share. An undefined value is NaN or None here, and always None once it is `plain`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import special

Metrics = dict[str, Any]

SEED = 42
"""Of every sampled metric."""
_STATISTICS: dict[str, Any] = {"mean": np.mean, "median": np.median, "std": np.std, "min": np.min, "max": np.max}


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def entropy(counts: np.ndarray) -> float:
    """In bits, of the distribution in proportion to `counts`."""
    return special.entr(counts / counts.sum()).sum() / math.log(2) if counts.any() else math.nan


def statistics(name: str, values: np.ndarray, *measures: str) -> Metrics:
    """Such as {name_mean, name_std}. The standard deviation divides by n."""
    return {f"{name}_{measure}": _STATISTICS[measure](values) if len(values) else math.nan for measure in measures}


def plain(metrics: Mapping[str, Any]) -> Metrics:
    """As JSON's numbers. Ten digits are kept, so that the order of a sum does not show in a file."""

    def number(value: Any) -> int | float | None:
        if isinstance(value, int | np.integer):
            return int(value)
        return float(f"{value:.10g}") + 0.0 if value is not None and math.isfinite(value) else None

    return {name: number(value) for name, value in metrics.items()}
