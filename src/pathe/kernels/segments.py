"""Rows of a tensor: picked by an index, padded by span, or summed by segment."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import numpy as np
import torch
from torch import Tensor


def owners(starts: np.ndarray) -> np.ndarray:
    """The span that each item lies in."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def take(table: Tensor, index: np.ndarray) -> Tensor:
    """table[index], with a gradient that is summed in a fixed order."""
    return table.index_select(0, torch.tensor(index, dtype=torch.int64, device=table.device))


def padded(items: Tensor, starts: np.ndarray) -> tuple[Tensor, Tensor]:
    """The spans of [n, d] items as [spans, longest, d], and which of those places are real."""
    lengths = np.diff(starts)
    real = torch.tensor(np.arange(lengths.max()) < lengths[:, None], device=items.device)
    return items.new_zeros(*real.shape, items.shape[1]).index_put((real,), items), real


@cache
def _scatter() -> ModuleType | None:
    return import_module("torch_scatter") if find_spec("torch_scatter") else None


def segment_sums(rows: Tensor, segments: Tensor, count: int) -> Tensor:
    """out[s] = Σ rows[i] over the i with segments[i] = s, for s < count; by torch-scatter if it is installed."""
    if scatter := _scatter():
        return scatter.scatter_sum(rows, segments, dim=0, dim_size=count)
    return rows.new_zeros(count, *rows.shape[1:]).index_add_(0, segments, rows)
