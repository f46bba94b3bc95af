"""Two dense steps whose gradients torch computes slowly on a CPU, with one large temporary each instead of several."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from pathe.kernels.threads import in_lanes, kernel


def linear_of_relu(hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """out = relu(hidden) · weightᵀ + bias. hidden: contiguous [n, width], which the caller gives up."""
    return _LinearOfRelu.apply(hidden, weight, bias) if hidden.is_cpu else linear_of_relu_torch(hidden, weight, bias)


def linear_of_relu_torch(hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return linear(hidden.relu(), weight, bias)


def log_sum_exp(scores: Tensor) -> Tensor:
    """out[i] = log Σ_j exp(scores[i, j])"""
    return _LogSumExp.apply(scores)


class _LinearOfRelu(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        active = hidden.detach().relu_()
        ctx.save_for_backward(active, weight)
        return linear(active, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        active, weight = ctx.saved_tensors
        by_hidden = grad @ weight
        arrays = active.view(-1).numpy(), by_hidden.view(-1).numpy()
        in_lanes(lambda lane, lanes: _gate(*(np.array_split(a, lanes)[lane] for a in arrays)), len(active) // 1024)
        return by_hidden, grad.T @ active, grad.sum(0)


class _LogSumExp(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor) -> Tensor:
        shares = scores.softmax(1)
        ctx.save_for_backward(shares)
        return scores.amax(1) - shares.amax(1).log()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return ctx.saved_tensors[0] * grad[:, None]


@kernel
def _gate(active: np.ndarray, grad: np.ndarray) -> None:
    for i in range(len(grad)):
        grad[i] *= np.float32(active[i] > 0)
