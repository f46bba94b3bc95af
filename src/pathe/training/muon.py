"""Muon (Jordan et al., 2024): step a weight matrix along its momentum with all singular values brought near 1.

torch's own takes single matrices only and works in bfloat16, which most CPUs emulate slowly.
"""

import torch
from torch import Tensor

_MOMENTUM = 0.9
_QUINTIC = 3.4445, -4.775, 2.0315
_ADAM_SIZE = 0.2
"""The root mean square of a typical Adam step at rate 1, which a step here is scaled to."""


def orthogonalised(matrices: Tensor) -> Tensor:
    """Nearly U·Vᵀ for each U·S·Vᵀ of [..., m, n], by five Newton-Schulz steps."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalised(matrices.mT).mT
    a, b, c = _QUINTIC
    x = matrices.reshape(-1, *matrices.shape[-2:])
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x.view(matrices.shape)


def muon_step(weight: Tensor, grad: Tensor, momentum: Tensor, rate: float) -> None:
    momentum.lerp_(grad, 1 - _MOMENTUM)
    weight.sub_(orthogonalised(grad.lerp(momentum, _MOMENTUM)), alpha=rate * _ADAM_SIZE * max(grad.shape[-2:]) ** 0.5)
