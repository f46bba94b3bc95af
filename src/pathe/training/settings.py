"""The training config, and how its open fields are derived."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pathe.config import check_range
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.graph.imitation import choose_hiding
from pathe.graph.mirrors import find_mirrors
from pathe.models.protocol import Model

STRETCH = 6
"""Under a time limit, a run with no pinned step count may take this many times the model's default steps."""

_FALLBACKS: dict[str, Any] = {
    "batch_size": 256,
    "accumulate_gradient": 1,
    "steps": 1000,
    "learning_rate": 5e-3,
    "matrix_share": 0.2,
    "weight_decay": 0.0,
    "warmup_steps": 10,
    "clip_norm": 0.0,
    "averaging": 0.0,
    "patience": 5,
}


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """A field left None is derived from the model's schedule and the graph."""

    seed: int = 0
    """Decides the initial weights and all the chance of training, but not the split."""
    batch_size: int | None = None
    """Triples a batch; for links, each gives a head query and a tail query."""
    accumulate_gradient: int | None = None
    """Batches a step, whose gradients are averaged."""
    steps: int | None = None
    """The length of the schedule."""
    learning_rate: float | None = None
    """AdamW's peak rate. It falls linearly to zero over the last two thirds of the schedule."""
    matrix_share: float | None = None
    """Muon's rate as a share of AdamW's, for a model that names its linear maps."""
    weight_decay: float | None = None
    warmup_steps: int | None = None
    clip_norm: float | None = None
    """The largest norm of the whole gradient; 0 is off."""
    averaging: float | None = None
    """The decay of a moving average of the weights, which is then what is validated and kept; 0 is off."""
    patience: int | None = None
    """Validations without a new best, after which the run decays its rate quickly and stops; 0 is off."""
    validations: int | None = None
    """How often to validate, evenly over the schedule; 0 keeps the last weights unseen."""
    validation_triples: int | None = None
    """The size of the fixed sample of the validation split."""
    hiding: Literal["edge", "mirrors", "links"] | None = None
    """What goes with a target edge: nothing, its mirror, or every edge between its two entities."""
    other_share: float = 0.25
    """With target relations, the share of each batch that comes from the other relations."""

    def __post_init__(self) -> None:
        check_range(self, "train", ["seed"], 0, 2**63)
        check_range(self, "train", ["batch_size", "accumulate_gradient", "validation_triples"], 1)
        check_range(self, "train", ["steps", "warmup_steps", "patience", "validations"], 0)
        check_range(self, "train", ["learning_rate", "matrix_share", "weight_decay", "clip_norm"], 0)
        check_range(self, "train", ["averaging", "other_share"], 0, 1)


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """What the loop needs of a `TrainConfig`, with no field left open."""

    seed: int
    batch_size: int
    accumulate_gradient: int
    steps: int
    learning_rate: float
    matrix_share: float
    weight_decay: float
    warmup_steps: int
    clip_norm: float
    averaging: float
    patience: int
    other_share: float


def derive_schedule(config: TrainConfig, model: Model, graph: Graph, targeted: np.ndarray, timed: bool) -> Schedule:
    """targeted: bool [triples], those that training is aimed at."""
    values = _FALLBACKS | model.schedule(graph)
    if not targeted.all():
        # As many passes over the targeted triples as the model would make over a graph of those alone.
        alone = _FALLBACKS | model.schedule(Graph(graph.entities, graph.relations, graph.triples[targeted]))
        share = 1 - config.other_share
        size = min(values["batch_size"], math.ceil(alone["batch_size"] / share))
        steps = math.ceil(alone["steps"] * alone["batch_size"] / (size * share))
        values |= {"batch_size": size, "steps": min(values["steps"], steps)}
    if timed:
        values["steps"] *= STRETCH
    values |= {key: value for key, value in dataclasses.asdict(config).items() if value is not None}
    values["batch_size"] = min(values["batch_size"], len(graph.triples))
    return Schedule(**{field.name: values[field.name] for field in dataclasses.fields(Schedule)})


def derive_hiding(config: TrainConfig, graph: Graph, valid: np.ndarray) -> Hiding:
    if config.hiding is None:
        return choose_hiding(graph, valid)
    return Hiding(mirrors=() if config.hiding == "edge" else find_mirrors(graph), every_link=config.hiding == "links")


def hiding_name(hiding: Hiding) -> str:
    return "links" if hiding.every_link else "mirrors" if hiding.mirrors else "edge"
