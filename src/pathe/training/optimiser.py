"""One update of any model: clip the gradient, step by Muon and AdamW, and move the average of the weights.

AdamW is called in its functional form: torch's optimiser classes import its compiler, which takes over a second.
"""

import copy
import math

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from pathe.kernels.threads import one_thread
from pathe.models.protocol import Model
from pathe.training.muon import muon_step


class Optimiser:
    """Muon trains the weights that `Model.matrices` names, and AdamW the rest. The keywords are `TrainConfig`'s."""

    def __init__(
        self,
        model: Model,
        *,
        weight_decay: float = 0.0,
        matrix_share: float = 0.2,
        clip_norm: float = 0.0,
        averaging: float = 0.0,
    ) -> None:
        self.model = model
        self.weight_decay, self.matrix_share = weight_decay, matrix_share
        self.clip_norm, self.averaging = clip_norm, averaging
        self.averaged = copy.deepcopy(model) if averaging else model
        """The model to validate and to keep."""
        self.parameters = dict(model.named_parameters())
        self._averages: list[Tensor] = list(self.averaged.parameters())
        matrices = {id(matrix) for matrix in model.matrices()}
        self._matrices = {name for name, weight in self.parameters.items() if id(weight) in matrices}
        # Muon keeps its momentum in exp_avg.
        self.exp_avg = {name: torch.zeros_like(weight) for name, weight in self.parameters.items()}
        self.exp_avg_sq = {name: torch.zeros_like(weight) for name, weight in self.parameters.items()}
        self.steps = {name: torch.zeros((), device=weight.device) for name, weight in self.parameters.items()}

    def zero_grad(self) -> None:
        for weight in self.parameters.values():
            weight.grad = None

    @torch.no_grad()
    def step(self, rate: float, number: int) -> None:
        """Take step `number`, counted from 0. A gradient that is not finite is a FloatingPointError."""
        grads = {name: weight.grad for name, weight in self.parameters.items() if weight.grad is not None}
        with one_thread():
            norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(list(grads.values()))))
            if not math.isfinite(norm.item()):
                raise FloatingPointError("the gradient is not finite")
            grad_scale = (norm / self.clip_norm).clamp(min=1) if self.clip_norm else torch.ones_like(norm)
            self._muon({name: grad for name, grad in grads.items() if name in self._matrices}, grad_scale, rate)
            self._adamw({name: grad for name, grad in grads.items() if name not in self._matrices}, grad_scale, rate)
            if self.averaging:
                # The window grows with the run, so that the initial weights are soon forgotten.
                decay = min(self.averaging, (1 + number) / (10 + number))
                torch._foreach_lerp_(self._averages, list(self.parameters.values()), 1 - decay)

    def _muon(self, grads: dict[str, Tensor], grad_scale: Tensor, rate: float) -> None:
        for name, grad in grads.items():
            weight = self.parameters[name]
            weight.mul_(1 - rate * self.weight_decay)
            muon_step(weight, grad / grad_scale, self.exp_avg[name], rate * self.matrix_share)

    def _adamw(self, grads: dict[str, Tensor], grad_scale: Tensor, rate: float) -> None:
        adamw(
            params=[self.parameters[name] for name in grads],
            grads=list(grads.values()),
            exp_avgs=[self.exp_avg[name] for name in grads],
            exp_avg_sqs=[self.exp_avg_sq[name] for name in grads],
            max_exp_avg_sqs=[],
            state_steps=[self.steps[name] for name in grads],
            fused=True,
            grad_scale=grad_scale,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )

    def state(self) -> dict[str, Tensor]:
        """The weights and all that later steps depend on, as "group/name". They are live: copy into them to restore."""
        groups = {
            "model": self.model.state_dict(),
            "averaged": self.averaged.state_dict() if self.averaging else {},
            "exp_avg": self.exp_avg,
            "exp_avg_sq": self.exp_avg_sq,
            "steps": self.steps,
        }
        return {f"{group}/{name}": tensor for group, tensors in groups.items() for name, tensor in tensors.items()}
