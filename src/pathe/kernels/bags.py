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


def routed_bag_sums(weights: csr_array, bags: np.ndarray, routes: np.ndarray, table: Tensor) -> Tensor:
    """out[i, k] = Σ_j weights[bags[i, k], j] · table[routes[i, j]]. bags: int32 [Q, K]. routes: int32 [Q, n]."""
    if table.is_cpu:
        return _RoutedBagSums.apply(weights, bags, routes, table.contiguous())
    return routed_bag_sums_torch(weights, bags, routes, table)


def routed_bag_sums_torch(weights: csr_array, bags: np.ndarray, routes: np.ndarray, table: Tensor) -> Tensor:
    chosen = weights[bags.ravel()].tocoo()
    places = chosen.row, routes[chosen.row // bags.shape[1], chosen.col]
    routed = csr_array((chosen.data, places), shape=(bags.size, len(table)))
    return bag_sums_torch(routed, table).view(*bags.shape, -1)


class _RoutedBagSums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: csr_array, bags: np.ndarray, routes: np.ndarray, table: Tensor) -> Tensor:
        ctx.arrays, ctx.shape = (*_arrays(weights), np.ascontiguousarray(bags), routes), table.shape
        out = table.new_empty(*bags.shape, table.shape[1])
        in_lanes(lambda lane, lanes: _route(lane, lanes, *ctx.arrays, rows(table), rows(out), False), len(bags) // 4)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, None, None, Tensor]:
        grad = grad.contiguous()

        def work(lane: int, lanes: int) -> Tensor:
            share = grad.new_zeros(ctx.shape)
            _route(lane, lanes, *ctx.arrays, rows(share), rows(grad), True)
            return share

        return None, None, None, torch.stack(in_lanes(work, len(grad) // 4)).sum(0)


@kernel
def _route(
    lane: int,
    lanes: int,
    columns: np.ndarray,
    starts: np.ndarray,
    values: np.ndarray,
    bags: np.ndarray,
    routes: np.ndarray,
    table: Any,
    out: Any,
    backward: bool,
) -> None:
    for i in range(lane, len(bags), lanes):
        route = routes[i]
        for k in range(bags.shape[1]):
            place, entries = (
                i * bags.shape[1] + k,
                range(np.uint32(starts[bags[i, k]]), np.uint32(starts[bags[i, k] + 1])),
            )
            if backward:
                for j in entries:
                    add_to(table, route[np.uint32(columns[j])], load(out, place) * values[j])
            else:
                bag = zero(out)
                for j in entries:
                    bag += load(table, route[np.uint32(columns[j])]) * values[j]
                store(out, place, bag)
