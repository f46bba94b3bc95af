"""Metrics for groups of queries: by relation, and by the degree of the answer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from pathe.evaluation.ranking import metrics

DEGREE_BINS = (2, 5, 10, 20, 50, 100)
"""The article's inclusive upper ends. One more bin holds the rest."""


def binned(values: np.ndarray, ends: Sequence[int]) -> tuple[np.ndarray, list[str]]:
    """Each value's bin, and the bins' names, such as 1-2, 3-5 and >5. The first bin also takes what is below 1."""
    names = [str(end) if end == before + 1 else f"{before + 1}-{end}" for before, end in pairwise((0, *ends))]
    return np.searchsorted(ends, values), [*names, f">{ends[-1]}"]


def by_group(ranks: np.ndarray, baseline: np.ndarray, groups: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """For each group that has a query, its metrics and popularity's MRR. groups: [Q] places in `names`."""
    order = np.argsort(groups, kind="stable")
    present, firsts = np.unique(groups[order], return_index=True)
    return {
        names[group]: metrics(ranks[members]) | {"popularity_mrr": metrics(baseline[members])["mrr"]}
        for group, members in zip(present, np.split(order, firsts[1:]), strict=True)
    }
