"""Time the steps of a real training run, apart from its set-up."""

from typing import Any, NamedTuple

import numpy as np

from pathe.graph.dataset import Dataset
from pathe.models import model_type
from pathe.models.checkpoint import Trained
from pathe.training.trainer import train_model
from timing.measuring import Clock

WARM_UP = 2
"""Steps that count as set-up, since they build the indexes and load the kernels."""


class Run(NamedTuple):
    trained: Trained
    set_up: float
    step: float
    """Mean seconds, the optimiser included."""

    @property
    def triples_per_second(self) -> float:
        return self.trained.train_config["batch_size"] / self.step


def run_steps(clock: Clock, dataset: Dataset, model: str, steps: int, settings: dict[str, Any] | None = None) -> Run:
    """Train with the default settings, but for `settings`, and with no validation."""
    began, starts = clock(), []

    class Watched(model_type(model)):
        name = "watched"

        def loss(self, *arguments: Any) -> Any:
            starts.append(clock())
            return super().loss(*arguments)

    settings = {"train.steps": WARM_UP + steps + 1, "train.validations": 0, **(settings or {})}
    trained = train_model(dataset.train, dataset.valid, model=Watched, settings=settings)
    return Run(trained, starts[WARM_UP] - began, float(np.diff(starts[WARM_UP:]).mean()))
