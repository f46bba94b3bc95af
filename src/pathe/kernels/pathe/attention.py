"""Attention from one query over ragged sequences of table rows, with no padding and no product of matrices.

Shapes: G groups of sequences that share their query, S sequences, T tokens, H heads, d width.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from pathe.kernels.segments import owners, padded, take
from pathe.kernels.threads import in_lanes, kernel
from pathe.kernels.vectors import add_to, load, rows, store, total, zero

_NEGLIGIBLE = -40.0
"""A logit this far below the largest gets no weight, since subnormal numbers are slow."""


class Ragged(NamedTuple):
    """Sequences in groups, none of them empty."""

    groups: np.ndarray
    """int64 [G + 1]: each group's first sequence."""
    starts: np.ndarray
    """int64 [S + 1]: each sequence's first token."""
    tokens: np.ndarray
    """int32 [T]: rows of the table."""
    distances: np.ndarray
    """int32 [T]: rows of the positions."""


def attend(queries: Tensor, table: Tensor, positions: Tensor, ragged: Ragged) -> Tensor:
    """out[s, h] = Σ_j softmax_j(queries[group of s, h] · x_j) x_j, with x_j = table[token j] + positions[distance j].

    queries: [G, H, d]. Returns [S, H, d].
    """
    if not table.is_cpu:
        return attend_torch(queries, table, positions, ragged)
    return _Attend.apply(queries.contiguous(), table.contiguous(), positions.contiguous(), ragged)


def attend_torch(queries: Tensor, table: Tensor, positions: Tensor, ragged: Ragged) -> Tensor:
    states, mask = padded(take(table, ragged.tokens) + take(positions, ragged.distances), ragged.starts)
    logits = take(queries, owners(ragged.groups)) @ states.mT
    return logits.masked_fill(~mask[:, None], -torch.inf).softmax(2) @ states


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, table: Tensor, positions: Tensor, ragged: Ragged) -> Tensor:
        out = queries.new_empty(len(ragged.starts) - 1, *queries.shape[1:])
        weights = np.empty((queries.shape[1], len(ragged.tokens)), np.float32)
        arrays = *ragged, weights, *map(rows, (queries, table, positions, out))
        in_lanes(lambda lane, lanes: _forward(lane, lanes, *arrays), len(queries) // 256)
        ctx.save_for_backward(queries, table, positions, out)
        ctx.arrays = *ragged, weights
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        queries, table, positions, out = ctx.saved_tensors
        grad_queries = torch.zeros_like(queries)
        arrays = *ctx.arrays, *map(rows, (queries, table, positions, out, grad.contiguous(), grad_queries))

        def work(lane: int, lanes: int) -> tuple[Tensor, Tensor]:
            partial = torch.zeros_like(table), torch.zeros_like(positions)
            _backward(lane, lanes, *arrays, *map(rows, partial))
            return partial

        (grad_table, grad_positions), *others = in_lanes(work, len(queries) // 256)
        for table_part, positions_part in others:
            grad_table += table_part
            grad_positions += positions_part
        return grad_queries, grad_table, grad_positions, None


@kernel
def _forward(
    lane: int,
    lanes: int,
    groups: np.ndarray,
    starts: np.ndarray,
    tokens: np.ndarray,
    distances: np.ndarray,
    weights: np.ndarray,
    queries: Any,
    table: Any,
    positions: Any,
    out: Any,
) -> None:
    heads, count = len(weights), len(groups) - 1
    for g in range(count * lane // lanes, count * (lane + 1) // lanes):
        for s in range(groups[g], groups[g + 1]):
            for h in range(heads):
                query, largest, denominator = load(queries, g * heads + h), np.float32(-np.inf), np.float32(0)
                for j in range(starts[s], starts[s + 1]):
                    weights[h, j] = total(query * (load(table, tokens[j]) + load(positions, distances[j])))
                    largest = max(largest, weights[h, j])
                for j in range(starts[s], starts[s + 1]):
                    gap = weights[h, j] - largest
                    weights[h, j] = np.float32(0) if gap < _NEGLIGIBLE else math.exp(gap)
                    denominator += weights[h, j]
                attended, scale = zero(out), np.float32(1) / denominator
                for j in range(starts[s], starts[s + 1]):
                    weights[h, j] *= scale
                    attended += (load(table, tokens[j]) + load(positions, distances[j])) * weights[h, j]
                store(out, s * heads + h, attended)


@kernel
def _backward(
    lane: int,
    lanes: int,
    groups: np.ndarray,
    starts: np.ndarray,
    tokens: np.ndarray,
    distances: np.ndarray,
    weights: np.ndarray,
    queries: Any,
    table: Any,
    positions: Any,
    out: Any,
    grad: Any,
    grad_queries: Any,
    grad_table: Any,
    grad_positions: Any,
) -> None:
    heads, count = len(weights), len(groups) - 1
    for g in range(count * lane // lanes, count * (lane + 1) // lanes):
        for s in range(groups[g], groups[g + 1]):
            for h in range(heads):
                query, grad_out, attended = (
                    load(queries, g * heads + h),
                    load(grad, s * heads + h),
                    load(out, s * heads + h),
                )
                grad_query = zero(out)
                for j in range(starts[s], starts[s + 1]):
                    if weights[h, j] == 0:
                        continue
                    # Centred, so that a token that takes all the weight passes no rounding error to the query.
                    centred = load(table, tokens[j]) + load(positions, distances[j]) - attended
                    grad_logit = weights[h, j] * total(grad_out * centred)
                    grad_query += centred * grad_logit
                    grad_token = grad_out * weights[h, j] + query * grad_logit
                    add_to(grad_table, tokens[j], grad_token)
                    add_to(grad_positions, distances[j], grad_token)
                add_to(grad_queries, g * heads + h, grad_query)
