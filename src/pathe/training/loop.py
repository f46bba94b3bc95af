"""The numerical side of training: batches, the optimiser, the learning rate and early stopping.

A step's batch and chance follow from (seed, step) alone, so the tensors of `Learner.state` and a `Course` are all that
a run needs to go on exactly as if it had never stopped.
"""

import copy
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.kernels.threads import one_thread
from pathe.models.protocol import Model
from pathe.training.gradients import Gradients
from pathe.training.muon import muon_step
from pathe.training.settings import Schedule

_STEP, _TARGETED, _OTHERS = range(3)


class DivergedError(PatheError):
    def __init__(self, what: str, step: int, schedule: Schedule) -> None:
        lower = min(schedule.learning_rate / 5, 0.01)
        super().__init__(
            f"training diverged at step {step}: {what} is not a finite number, and no model was written. "
            f"Train again with a lower rate, such as --set train.learning_rate={lower:g}"
        )


class Epochs:
    """Batches of distinct triples. Each epoch is a fresh shuffle, less what does not fill a batch."""

    def __init__(self, triples: np.ndarray, size: int, seed: tuple[int, int]) -> None:
        self.triples, self.size, self.seed = triples, min(size, len(triples)), seed
        self.epoch, self.order = -1, np.arange(0)

    def batch(self, step: int) -> np.ndarray:
        epoch, place = divmod(step, len(self.triples) // self.size)
        if epoch != self.epoch:
            self.epoch, self.order = epoch, np.random.default_rng((*self.seed, epoch)).permutation(len(self.triples))
        return self.triples[self.order[place * self.size : (place + 1) * self.size]]


class Learner:
    """A model and its optimiser.

    AdamW is called in its functional form: torch's optimiser classes import its compiler, which takes over a second.
    """

    def __init__(
        self, model: Model, graph: Graph, targeted: np.ndarray, hiding: Hiding, schedule: Schedule, device: torch.device
    ) -> None:
        self.model, self.schedule, self.device = model.to(device), schedule, device
        self.gradients = Gradients(model, graph, hiding)
        self.parameters = list(model.parameters())
        self.matrices = {id(matrix) for matrix in model.matrices()}
        self.means, self.squares = ([torch.zeros_like(p) for p in self.parameters] for _ in range(2))
        self.counts = [torch.zeros((), device=device) for _ in self.parameters]
        self.averaged = copy.deepcopy(model) if schedule.averaging else model
        self.averages = list(self.averaged.parameters())
        self.best = {key: value.clone() for key, value in model.state_dict().items()}
        others = (
            0 if targeted.all() else min(round(schedule.batch_size * schedule.other_share), schedule.batch_size - 1)
        )
        self.sources = [Epochs(graph.triples[targeted], schedule.batch_size - others, (schedule.seed, _TARGETED))]
        if others:
            self.sources.append(Epochs(graph.triples[~targeted], others, (schedule.seed, _OTHERS)))

    def step(self, step: int, rate: float) -> float:
        """Take step number `step`, counted from 0, and return its loss."""
        schedule = self.schedule
        rng = np.random.default_rng((schedule.seed, _STEP, step, self.gradients.number))
        seed_torch(int(rng.integers(2**63)), self.device)
        if not self.model.training:
            self.model.train()
        for parameter in self.parameters:
            parameter.grad = None
        numbers = range(step * schedule.accumulate_gradient, (step + 1) * schedule.accumulate_gradient)
        loss = self.gradients.add([np.concatenate([s.batch(number) for s in self.sources]) for number in numbers], rng)

        slots = zip(self.parameters, self.means, self.squares, self.counts, strict=True)
        used = [(slot[0].grad, *slot) for slot in slots if slot[0].grad is not None]
        with torch.no_grad(), one_thread():
            norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm([slot[0] for slot in used])))
            if not math.isfinite(loss + norm.item()):
                raise DivergedError("the loss or its gradient", step + 1, schedule)
            excess = (norm / schedule.clip_norm).clamp(min=1) if schedule.clip_norm else torch.ones_like(norm)
            for grad, parameter, mean, *_ in used:
                if id(parameter) in self.matrices:
                    parameter.mul_(1 - rate * schedule.weight_decay)
                    muon_step(parameter, grad / excess, mean, rate * schedule.matrix_share)
            rest = [slot for slot in used if id(slot[1]) not in self.matrices]
            grads, parameters, means, squares, counts = ([slot[i] for slot in rest] for i in range(5))
            adamw(
                parameters,
                grads,
                means,
                squares,
                [],
                counts,
                fused=True,
                grad_scale=excess,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate,
                weight_decay=schedule.weight_decay,
                eps=1e-8,
                maximize=False,
            )
            if schedule.averaging:
                # The window grows with the run, so that the initial weights are soon forgotten.
                decay = min(schedule.averaging, (1 + step) / (10 + step))
                torch._foreach_lerp_(list(self.averages), list(self.parameters), 1 - decay)
        return loss

    def keep(self, step: int) -> None:
        """Remember the weights that are validated as the best so far."""
        for key, value in self.averaged.state_dict().items():
            if not value.isfinite().all():
                raise DivergedError("a weight", step, self.schedule)
            self.best[key].copy_(value)

    def kept(self) -> Model:
        """The model with the best weights, which ends the run."""
        self.model.zero_grad()
        self.model.load_state_dict(self.best)
        return self.model.eval()

    def state(self) -> dict[str, Tensor]:
        """Every tensor that the rest of the run depends on. They are live: copy into them to restore a state."""
        groups: dict[str, dict[Any, Tensor]] = {
            "model": self.model.state_dict(),
            "averaged": self.averaged.state_dict() if self.schedule.averaging else {},
            "best": self.best,
            **{name: dict(enumerate(getattr(self, name))) for name in ("means", "squares", "counts")},
        }
        return {f"{name}/{key}": tensor for name, group in groups.items() for key, tensor in group.items()}


def seed_torch(seed: int, device: torch.device) -> None:
    # torch.manual_seed also queues a call, with a stack trace, for every kind of device that is not in use.
    (torch.default_generator.manual_seed if device.type == "cpu" else torch.manual_seed)(seed)


@dataclass(kw_only=True)
class Course:
    """Where a run stands in its schedule, which `progress` measures from 0 to 1, by steps or by the clock."""

    step: int = 0
    progress: float = 0.0
    end: float = 1.0
    """Where the run stops: earlier than 1 once its patience has run out."""
    cooling_from: float | None = None
    """Where its patience ran out."""
    loss_sum: float = 0.0
    loss_steps: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)
    best_row: int | None = None

    @property
    def finished(self) -> bool:
        return self.progress >= self.end

    def rate(self, schedule: Schedule) -> float:
        """The learning rate of the next step."""
        warm = min(1.0, (self.step + 1) / max(schedule.warmup_steps, 1))
        start = self.progress if self.cooling_from is None else self.cooling_from
        decay = min(1.0, 1.5 * (1 - start)) * (self.end - self.progress) / (self.end - start)
        return schedule.learning_rate * warm * decay

    def advance(self, loss: float, progress: float, validations: int) -> bool:
        """Count a step that leads to `progress`, and say whether a validation is due."""
        before, self.progress = self.progress, min(max(self.progress, progress), self.end)
        self.step += 1
        self.loss_sum += loss
        self.loss_steps += 1
        return self.finished or int(self.progress * validations + 1e-9) > int(before * validations + 1e-9)

    def record(self, rate: float, metrics: dict[str, Any], patience: int) -> bool:
        """Add a row to the curve, and say whether its weights are the best so far. A tie goes to the latest."""
        self.curve.append(
            {"step": self.step, "learning_rate": rate, "loss": self.loss_sum / self.loss_steps, **metrics}
        )
        self.loss_sum, self.loss_steps = 0.0, 0
        row = len(self.curve) - 1
        if self.best_row is None or not metrics or metrics["mrr"] >= self.curve[self.best_row]["mrr"]:
            self.best_row = row
        elif patience and row - self.best_row >= patience and self.cooling_from is None:
            # A plateau at a high rate often hides a gain that only decay brings out, so decay before stopping.
            self.cooling_from, self.end = self.progress, min(1.0, 1.25 * self.progress)
        return self.best_row == row
