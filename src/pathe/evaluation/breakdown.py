"""Metrics for groups of queries: by relation, by side, by the answers already known, and by the answer's degree."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from pathe.evaluation.ranking import metrics

DEGREE_BINS = (2, 5, 10, 20, 50, 100)
"""The article's inclusive upper ends. One more bin holds the rest."""
SUPPORT_BINS = (1, 2, 5, 10, 100)


def binned(values: np.ndarray, ends: Sequence[int]) -> tuple[np.ndarray, list[str]]:
    """Each value's bin, and the bins' names, such as 1-2, 3-5 and >5. The first bin also takes what is below 1."""
    names = [str(end) if end == before + 1 else f"{before + 1}-{end}" for before, end in pairwise((0, *ends))]
    return np.searchsorted(ends, values), [*names, f">{ends[-1]}"]


def binned_from_zero(counts: np.ndarray, ends: Sequence[int]) -> tuple[np.ndarray, list[str]]:
    """As `binned`, after a bin for 0."""
    bins, names = binned(counts, ends)
    return np.where(counts, bins + 1, 0), ["0", *names]


def by_group(
    ranks: np.ndarray,
    pairs: np.ndarray,
    baselines: Mapping[str, np.ndarray],
    groups: np.ndarray,
    names: Sequence[str],
) -> dict[str, Any]:
    """For each group that has a query, its metrics and each baseline's MRR.

    pairs: as in `metrics`. groups: [Q] places in `names`.
    """
    order = np.argsort(groups, kind="stable")
    present, firsts = np.unique(groups[order], return_index=True)
    found = {}
    for group, members in zip(present, np.split(order, firsts[1:]), strict=True):
        found[names[group]] = metrics(ranks[members], pairs[members])
        for name, baseline in baselines.items():
            theirs = metrics(baseline[members], pairs[members])
            found[names[group]] |= {f"{name}_{key}": theirs[key] for key in ("mrr", "mrr_error")}
    return found
