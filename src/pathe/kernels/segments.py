"""Sums of rows by segment, for the torch forms."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from torch import Tensor


@cache
def _scatter() -> ModuleType | None:
    return import_module("torch_scatter") if find_spec("torch_scatter") else None


def segment_sums(rows: Tensor, segments: Tensor, count: int) -> Tensor:
    """out[s] = Σ rows[i] over the i with segments[i] = s, for s < count; by torch-scatter if it is installed."""
    if scatter := _scatter():
        return scatter.scatter_sum(rows, segments, dim=0, dim_size=count)
    return rows.new_zeros(count, *rows.shape[1:]).index_add_(0, segments, rows)
