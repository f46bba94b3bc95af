"""Fit a calibrator's networks to weighted examples, with a Gaussian prior around the weights that they start from."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from pathe.kernels.threads import one_thread

_DECIMALS = 5


class Labels(NamedTuple):
    """Of n triples that the graph does not state."""

    held_out: np.ndarray
    """bool [n]: whether each is a held-out fact."""
    weights: np.ndarray
    """[n]: how much of the population each stands for."""
    withheld: np.ndarray
    """[n]: the log of the facts that the fit may not see, such as a test split, for each fact of the graph."""


def loss(logits: Tensor, labels: Labels) -> Tensor:
    """The weighted cross-entropy, allowing for the withheld facts among the unknown triples.

    Where the confidence is c, facts weigh c, and unknown triples 1 - c + c · withheld.
    """
    held_out, weights, withheld = (torch.from_numpy(array).double() for array in labels)
    observed = logits - softplus(logits + withheld)
    return binary_cross_entropy_with_logits(observed, held_out, weights, reduction="sum")


def minimise(
    objective: Callable[[Mapping[str, Tensor]], Tensor],
    start: Mapping[str, Tensor],
    deviations: Mapping[str, float],
    steps: int,
) -> dict[str, Tensor]:
    """The weights of the least objective + ½ Σ ((weight - start) / deviation)², by so many steps of L-BFGS."""
    from scipy.optimize import minimize

    sizes = [tensor.numel() for tensor in start.values()]

    def moved(flat: Tensor) -> dict[str, Tensor]:
        moves = zip(start, flat.split(sizes), strict=True)
        return {key: start[key] + deviations[key] * move.view_as(start[key]) for key, move in moves}

    def value_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        flat = torch.tensor(point, requires_grad=True)
        value = objective(moved(flat)) + flat.square().sum() / 2
        return value.item(), torch.autograd.grad(value, flat)[0].numpy()

    with torch.enable_grad(), one_thread():
        options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-6}
        found = minimize(value_and_gradient, np.zeros(sum(sizes)), jac=True, method="L-BFGS-B", options=options)
    return {key: value.round(decimals=_DECIMALS) for key, value in moved(torch.from_numpy(found.x)).items()}
