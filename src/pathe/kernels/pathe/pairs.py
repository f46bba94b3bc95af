"""The link head on every pair of a query and a candidate, without the [queries, candidates, width] tensor."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pathe.kernels.threads import in_lanes, kernel
from pathe.kernels.vectors import add_to, item, load, rows, store, where_positive, width, zero

_TILE = 64
"""Candidates scored side by side. All take the same steps, so equal candidates get equal scores."""
_CELLS_AT_ONCE = 1 << 26


def pair_scores(queries: Tensor, candidates: Tensor, weights: Tensor) -> Tensor:
    """out[i, j] = Σ_k weights[k] · relu(queries[i, k] + candidates[j, k])"""
    if not queries.is_cpu:
        return pair_scores_torch(queries, candidates, weights)
    return _PairScores.apply(queries.contiguous(), candidates.contiguous(), weights.contiguous())


def pair_scores_torch(queries: Tensor, candidates: Tensor, weights: Tensor) -> Tensor:
    blocks = queries.split(max(1, _CELLS_AT_ONCE // candidates.numel()))
    return torch.cat([((block[:, None] + candidates).relu() * weights).sum(2) for block in blocks])


class _PairScores(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, candidates: Tensor, weights: Tensor) -> Tensor:
        ctx.save_for_backward(queries, candidates, weights)
        out = queries.new_empty(len(queries), len(candidates))

        def work(lane: int, lanes: int) -> None:
            tile = torch.zeros(queries.shape[1] + 1, _TILE)
            _forward(lane, lanes, *map(rows, (queries, candidates, weights, tile)), tile.numpy(), out.numpy())

        in_lanes(work, out.numel() >> 14)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        queries, candidates, weights = ctx.saved_tensors
        grad_queries = torch.zeros_like(queries)
        arrays = grad.contiguous().numpy(), *map(rows, (queries, candidates, grad_queries))

        def work(lane: int, lanes: int) -> Tensor:
            partial = torch.zeros_like(candidates)
            _backward(lane, lanes, *arrays, rows(partial))
            return partial

        grad_candidates = torch.stack(in_lanes(work, len(queries) // 8)).sum(0)
        # relu(z) = z·[z > 0], so the gated sums give the weights' gradient too.
        grad_weights = (queries * grad_queries).sum(0) + (candidates * grad_candidates).sum(0)
        return grad_queries * weights, grad_candidates * weights, grad_weights


@kernel
def _forward(
    lane: int, lanes: int, queries: Any, candidates: Any, weights: Any, tile: Any, floats: np.ndarray, out: np.ndarray
) -> None:
    """`tile` and `floats` are the same memory: a row for each channel of some candidates, and one for their scores."""
    count, tiles = len(queries), (len(candidates) + _TILE - 1) // _TILE
    begin, end = count * tiles * lane // lanes, count * tiles * (lane + 1) // lanes
    for number in range(begin // max(count, 1), -(-end // max(count, 1))):
        first, size = number * _TILE, min(_TILE, len(candidates) - number * _TILE)
        for j in range(size):
            for k in range(width(queries)):
                floats[k, j] = item(candidates, first + j, k)
        for i in range(max(begin - number * count, 0), min(end - number * count, count)):
            scores = zero(tile)
            for k in range(width(queries)):
                hidden = load(tile, k) + item(queries, i, k)
                scores += where_positive(hidden, hidden) * item(weights, 0, k)
            store(tile, width(queries), scores)
            for j in range(size):
                out[np.uint64(i), np.uint64(first + j)] = floats[width(queries), j]


@kernel
def _backward(
    lane: int, lanes: int, grad: np.ndarray, queries: Any, candidates: Any, grad_queries: Any, grad_candidates: Any
) -> None:
    for first in range(0, len(candidates), _TILE):
        for i in range(len(queries) * lane // lanes, len(queries) * (lane + 1) // lanes):
            query, grad_query = load(queries, i), zero(queries)
            for j in range(first, min(first + _TILE, len(candidates))):
                gated = where_positive(query + load(candidates, j), grad[i, j])
                grad_query += gated
                add_to(grad_candidates, j, gated)
            add_to(grad_queries, i, grad_query)
