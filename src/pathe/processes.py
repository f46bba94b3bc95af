"""The processes that `torchrun` starts. They train or evaluate as one, and the first does all the writing.

Without `torchrun` there is one process, and every function here is the identity.
"""

import atexit
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import torch
from torch import distributed

from pathe.errors import PatheError

Result = TypeVar("Result")


def _launched() -> bool:
    return distributed.is_available() and distributed.is_torchelastic_launched()


def join(device: torch.device) -> None:
    """Meet the other processes, unless that has been done."""
    if _launched() and not distributed.is_initialized():
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())


def place() -> tuple[int, int]:
    """(this process's number, how many there are)."""
    return (
        (distributed.get_rank(), distributed.get_world_size())
        if _launched() and distributed.is_initialized()
        else (0, 1)
    )


def is_first() -> bool:
    return place()[0] == 0


def share(starts: range) -> range:
    """This process's part of some blocks of work."""
    number, count = place()
    return starts[number::count]


def all_reduce_sum(values: np.ndarray) -> np.ndarray:
    """The sum of every process's array, in place."""
    if place()[1] > 1:
        distributed.all_reduce(torch.from_numpy(values))
    return values


def all_reduce_max(value: float) -> float:
    """The largest of every process's number."""
    if place()[1] == 1:
        return value
    held = torch.tensor(value, dtype=torch.float64)
    distributed.all_reduce(held, distributed.ReduceOp.MAX)
    return held.item()


def from_first(decide: Callable[[], Result]) -> Result:
    """Only the first process calls `decide`. All get its result, or its refusal."""
    if place()[1] == 1:
        return decide()
    outcome: list[Any] = [None, None]
    if is_first():
        try:
            outcome[0] = decide()
        except PatheError as error:
            outcome[1] = str(error)
    distributed.broadcast_object_list(outcome)
    if outcome[1] is not None:
        raise PatheError(outcome[1])
    return outcome[0]
