"""The device that a user names."""

import os

import torch

from pathe.errors import PatheError, option


def find_device(name: str) -> torch.device:
    """`auto` is the CPU, since no model has been measured to be faster on a GPU."""
    name = "cpu" if name == "auto" else name
    try:
        device = torch.device(name)
    except RuntimeError:
        raise PatheError(f"{option('device')} is {name!r}; choose auto, cpu, cuda or cuda:N") from None
    if device.type == "cuda" and device.index is None:  # under torchrun, each process takes its own card
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    if device.type != "cpu" and not (device.type == "cuda" and (device.index or 0) < torch.cuda.device_count()):
        raise PatheError(
            f"{option('device', name)} is not available (CUDA devices: {torch.cuda.device_count()}); use cpu"
        )
    return device
