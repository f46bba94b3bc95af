"""What a confidence is computed from: a query's scores, and the graph's counts around it.

Shares are always among all the entities that are no stated answer, so nothing here depends on what a caller lists.
Shapes: Q queries, N entities, n answers.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.models.confidence.demand import DEMAND, Demand

FEATURES = ("top_share", "top_lead", "spread", *DEMAND)
"""The columns of `Evidence.features`. Counts and shares are given as logs."""
WIDTH = 1 + len(FEATURES)
FLOOR = -30.0
"""The lowest gap that is told apart; further down, float32 exponentials are slow and add nothing to a total."""


class Evidence(NamedTuple):
    """Of n answers to Q queries."""

    features: np.ndarray
    """[Q, features]"""
    types: np.ndarray
    """[Q]: the edge type that each query asks for."""
    owners: np.ndarray
    """[n]: the query of each answer."""
    gaps: np.ndarray
    """[n]: each answer's score less the best of its query, from FLOOR to 0."""

    def rows(self) -> np.ndarray:
        """[n, WIDTH]: each answer's gap and its query's features."""
        return np.column_stack([self.gaps, self.features[self.owners]])

    @staticmethod
    def of(edges: np.ndarray, rows: np.ndarray) -> "Evidence":
        """From [n, 3] edges and their `rows`."""
        rows = rows.astype(np.float64)
        return Evidence(rows[:, 1:], edges[:, 1], np.arange(len(rows)), rows[:, 0])


def open_evidence(
    graph: Graph, queries: np.ndarray, scores: Tensor, owners: np.ndarray, answers: np.ndarray
) -> Evidence:
    """For new answers[i] to queries[owners[i]], given the [Q, N] scores of the [Q, 2] queries."""
    shape, gaps = _spread(scores, graph.answers(queries[:, 0], queries[:, 1]), owners, answers)
    return Evidence(np.column_stack([shape, Demand.of(graph).open(queries)]), queries[:, 1], owners, gaps)


def hidden_evidence(graph: Graph, edges: np.ndarray, scores: Tensor, hiding: Hiding) -> Evidence:
    """For [Q, 3] edges, stated or not, given their [Q, N] scores from `Scorer.scores_without`."""
    owners, stated = graph.answers(edges[:, 0], edges[:, 1])
    rival = stated != edges[owners, 2]
    each = np.arange(len(edges))
    shape, gaps = _spread(scores, (owners[rival], stated[rival]), each, edges[:, 2])
    return Evidence(np.column_stack([shape, Demand.of(graph).without(edges, hiding)]), edges[:, 1], each, gaps)


def joined(parts: list[Evidence]) -> Evidence:
    """Several batches as one."""
    firsts = np.cumsum([0, *(len(part.types) for part in parts[:-1])])
    shifted = [part._replace(owners=part.owners + first) for part, first in zip(parts, firsts, strict=True)]
    return Evidence(*(np.concatenate(arrays) for arrays in zip(*shifted, strict=True)))


def _spread(
    scores: Tensor, stated: tuple[np.ndarray, np.ndarray], owners: np.ndarray, answers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """[Q, 3] how each query's shares are spread, and the [n] gaps of some answers."""
    gaps = scores.to("cpu", torch.float32, copy=True)
    gaps.numpy()[stated] = np.finfo(np.float32).min
    gaps.sub_(gaps.amax(1, keepdim=True)).clamp_(min=FLOOR)
    chosen = gaps.numpy()[owners, answers].astype(np.float64)
    ratios = gaps.exp_()  # of each share to the best one
    total, norm = np.array([ratios.sum(1).numpy(), torch.linalg.vector_norm(ratios, dim=1).numpy()], np.float64)
    top_share, effective_answers = 1 / total, (total / norm) ** 2
    return np.log([top_share, 1 / (1.001 - top_share), effective_answers]).T, chosen
