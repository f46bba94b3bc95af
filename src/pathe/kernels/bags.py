"""Weighted sums of table rows: a sparse matrix of counts times a dense table."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from pathe.kernels.threads import in_lanes, kernel
from pathe.kernels.vectors import add_to, load, rows, store, zero


def bag_sums(weights: csr_array, table: Tensor) -> Tensor:
    """out[i] = Σ_j weights[i, j] · table[j]. weights: float32 [bags, n]. table: [n, width]."""
    return _BagSums.apply(weights, table.contiguous()) if table.is_cpu else bag_sums_torch(weights, table)


def bag_sums_torch(weights: csr_array, table: Tensor) -> Tensor:
    columns, starts, values = (torch.tensor(a, device=table.device) for a in _arrays(weights))
    return torch.nn.functional.embedding_bag(
        columns, table, starts, mode="sum", per_sample_weights=values, include_last_offset=True
    )


def _arrays(weights: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return weights.indices.astype(np.int32, copy=False), weights.indptr.astype(np.int32, copy=False), weights.data


class _BagSums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: csr_array, table: Tensor) -> Tensor:
        ctx.arrays, ctx.shape = _arrays(weights), table.shape
        out = table.new_empty(weights.shape[0], table.shape[1])
        in_lanes(lambda lane, lanes: _gather(lane, lanes, *ctx.arrays, rows(table), rows(out)), len(out) // 1024)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        grad = grad.contiguous()

        def work(lane: int, lanes: int) -> Tensor:
            share = grad.new_zeros(ctx.shape)
            _scatter(lane, lanes, *ctx.arrays, rows(grad), rows(share))
            return share

        return None, torch.stack(in_lanes(work, len(grad) // 1024)).sum(0)


@kernel
def _gather(
    lane: int, lanes: int, columns: np.ndarray, starts: np.ndarray, values: np.ndarray, table: Any, out: Any
) -> None:
    for i in range(len(out) * lane // lanes, len(out) * (lane + 1) // lanes):
        bag = zero(out)
        for j in range(starts[i], starts[i + 1]):
            bag += load(table, columns[j]) * values[j]
        store(out, i, bag)


@kernel
def _scatter(
    lane: int, lanes: int, columns: np.ndarray, starts: np.ndarray, values: np.ndarray, grad: Any, out: Any
) -> None:
    for i in range(len(grad) * lane // lanes, len(grad) * (lane + 1) // lanes):
        for j in range(starts[i], starts[i + 1]):
            add_to(out, columns[j], load(grad, i) * values[j])
