"""The numerical side of training: the batches of a step, its update, and the best weights so far.

A step's batch and chance follow from (seed, step) alone, so the tensors of `Learner.state` and a `TrainState` are all
that a run needs to go on exactly as if it had never stopped.
"""

import math

import numpy as np
import torch
from torch import Tensor

from pathe.errors import PatheError, setting
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.models.protocol import Model
from pathe.training.gradients import Gradients
from pathe.training.optimiser import Optimiser
from pathe.training.settings import Schedule

_STEP, _TARGETED, _OTHERS = range(3)


class DivergedError(PatheError):
    def __init__(self, what: str, step: int, schedule: Schedule) -> None:
        lower = float(f"{min(schedule.learning_rate / 5, 0.01):g}")
        super().__init__(
            f"training diverged at step {step}: {what} is not a finite number, and no model was written. "
            f"Train again with a lower rate, such as {setting('train.learning_rate', lower)}"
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
    """A model with its optimiser and its batches."""

    def __init__(
        self, model: Model, graph: Graph, targeted: np.ndarray, hiding: Hiding, schedule: Schedule, device: torch.device
    ) -> None:
        self.model, self.schedule, self.device = model.to(device), schedule, device
        self.gradients = Gradients(model, graph, hiding)
        self.optimiser = Optimiser(
            model,
            weight_decay=schedule.weight_decay,
            matrix_share=schedule.matrix_share,
            clip_norm=schedule.clip_norm,
            averaging=schedule.averaging,
        )
        self.best = {key: value.clone() for key, value in model.state_dict().items()}
        others = min(round(schedule.batch_size * schedule.other_share), schedule.batch_size - 1)
        others = 0 if targeted.all() else others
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
        self.optimiser.zero_grad()
        numbers = range(step * schedule.accumulate_gradient, (step + 1) * schedule.accumulate_gradient)
        batches = [np.concatenate([source.batch(number) for source in self.sources]) for number in numbers]
        loss = self.gradients.add(batches, rng)
        if not math.isfinite(loss):
            raise DivergedError("the loss", step + 1, schedule)
        try:
            self.optimiser.step(rate, step)
        except FloatingPointError:
            raise DivergedError("the gradient", step + 1, schedule) from None
        return loss

    def keep(self, step: int) -> None:
        """Remember the weights that are validated as the best so far."""
        for key, value in self.optimiser.averaged.state_dict().items():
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
        return self.optimiser.state() | {f"best/{name}": tensor for name, tensor in self.best.items()}


def seed_torch(seed: int, device: torch.device) -> None:
    # torch.manual_seed also queues a call, with a stack trace, for every kind of device that is not in use.
    (torch.default_generator.manual_seed if device.type == "cpu" else torch.manual_seed)(seed)
