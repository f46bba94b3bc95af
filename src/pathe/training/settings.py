"""The training config, and how its open fields are derived."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pathe.config import build_sections, check_range
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding, Twins
from pathe.graph.imitation import choose_hiding, with_cold_types
from pathe.graph.mirrors import find_mirrors
from pathe.models import MODELS, model_type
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
    "cold_share": 0.0,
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
    """What goes with a target edge: nothing, its mirror and other twins, or every edge between its two entities."""
    other_share: float = 0.25
    """With target relations, the share of each batch that comes from the other relations."""
    cold_share: float | None = None
    """The share of queries whose anchor loses all its answers, unless the split was by head or by tail."""

    def __post_init__(self) -> None:
        check_range(self, "train", ["seed"], 0, 2**63)
        check_range(self, "train", ["batch_size", "accumulate_gradient", "validation_triples"], 1)
        check_range(self, "train", ["steps", "warmup_steps", "patience", "validations"], 0)
        check_range(self, "train", ["learning_rate", "matrix_share", "weight_decay", "clip_norm"], 0)
        check_range(self, "train", ["averaging", "other_share", "cold_share"], 0, 1)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the user asked for, converted and checked."""

    model_class: type[Model]
    model: Any
    train: TrainConfig
    given: dict[str, Any]
    """The fields of the model's config that the user set, and not to auto. They alone override those of a start."""

    @classmethod
    def of(cls, model: str | type[Model], values: Mapping[str, Any]) -> "Settings":
        """values: {"section.field": value}."""
        model_class = model_type(model)
        config, train = build_sections(values, model=model_class.config_type, train=TrainConfig)
        fields = [key.removeprefix("model.") for key in values if key.startswith("model.")]
        given = {field: getattr(config, field) for field in fields if getattr(config, field) is not None}
        return cls(model_class=model_class, model=config, train=train, given=given)

    @property
    def built_in(self) -> bool:
        return self.model_class.name in MODELS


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
    cold_share: float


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


def derive_hiding(
    config: TrainConfig,
    graph: Graph,
    valid: np.ndarray,
    twins: Twins,
    split_by: str,
    targets: Sequence[int],
    cold_share: float,
) -> Hiding:
    """What training hides: as the validation triples show, unless train.hiding says what goes with an edge."""
    if config.hiding is None:
        hiding = choose_hiding(graph, valid, twins)
    elif config.hiding == "edge":
        hiding = Hiding()
    else:
        hiding = Hiding(mirrors=find_mirrors(graph), twins=twins, every_link=config.hiding == "links")
    return with_cold_types(dataclasses.replace(hiding, cold_share=cold_share), graph, valid, split_by, targets)


def hiding_name(hiding: Hiding) -> str:
    return "links" if hiding.every_link else "mirrors" if hiding.mirrors or hiding.twins else "edge"
