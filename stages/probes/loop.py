"""A probe of the training loop that every model shares: both optimisers, averaging, patience and the choice of weights.

Its model is smooth, so that rounding does not grow over many steps, as it does in the real ones.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph, directed
from pathe.models.transductive import Transductive
from pathe.training.trainer import train_model

SCHEDULES = {
    "whole": {"steps": 12, "validations": 3, "clip_norm": 0.2, "weight_decay": 0.1, "averaging": 0.5},
    "impatient": {"steps": 40, "validations": 20, "patience": 2, "validation_triples": 50, "accumulate_gradient": 2},
}


@dataclass(frozen=True)
class _NoSettings:
    pass


class _Bilinear(Transductive):
    name = "bilinear"
    config_type = _NoSettings

    def __init__(self, config: _NoSettings, relations: tuple[str, ...], entities: tuple[str, ...]) -> None:
        super().__init__(config, relations, entities)
        shapes = (len(entities), 4), (2 * len(relations), 4), (4, 4)
        self.entity_vectors, self.type_vectors, self.map = (nn.Parameter(torch.rand(shape) - 0.5) for shape in shapes)

    def matrices(self) -> list[Tensor]:
        return [self.map]

    def forward(self, anchors: Tensor, types: Tensor) -> Tensor:
        return (self.entity_vectors[anchors] + self.type_vectors[types]) @ self.map @ self.entity_vectors.T

    def loss(self, graph: Graph, triples: Any, hiding: Any, rng: Any) -> Tensor:
        anchors, types, answers = torch.tensor(directed(triples, graph.num_relations).T).long()
        return nn.functional.cross_entropy(self(anchors, types), answers)


def loop(dataset: Dataset) -> dict[str, Any]:
    found = {}
    for name, schedule in SCHEDULES.items():
        settings = {"train": {"batch_size": 128, "learning_rate": 0.1, "warmup_steps": 3, **schedule}}
        trained = train_model(dataset.train, dataset.valid, model=_Bilinear, settings=settings)
        found[name] = {
            "steps_and_kept": [trained.outcome["steps"], trained.outcome["kept_step"]],
            "losses": [row["loss"] for row in trained.curve],
            "weights": [weight.norm().item() for weight in trained.model.parameters()],
        }
    return found
