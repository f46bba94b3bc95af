import sys
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
import torch

from pathe.graph.graph import directed
from pathe.models import MODELS
from pathe.models.protocol import Model


@dataclass(frozen=True, kw_only=True)
class ToyConfig:
    width: int = 8


@pytest.fixture
def toy(monkeypatch):
    """Registers "toy", a small DistMult with dropout. It records its batches, and calls `on_step` with their count."""

    class Toy(Model):
        name, config_type = "toy", ToyConfig

        def __init__(self, config, relations):
            super().__init__(config, relations)
            self.entities = torch.nn.Parameter(0.3 * torch.randn(200, config.width))
            self.types = torch.nn.Parameter(torch.ones(2 * len(relations), config.width))

        def schedule(self, graph):
            return {"batch_size": 64, "steps": 60, "learning_rate": 0.1}

        def scores(self, graph, queries):
            anchors, types = torch.tensor(queries[:, :2].T).long()
            asked = torch.nn.functional.dropout(self.entities[anchors] * self.types[types], 0.1, self.training)
            return asked @ self.entities[: graph.num_entities].T

        def loss(self, graph, triples, hiding, rng):
            Toy.batches.append(triples)
            Toy.on_step(len(Toy.batches))
            edges = rng.permutation(directed(triples, graph.num_relations))[1:]
            return torch.nn.functional.cross_entropy(self.scores(graph, edges), torch.tensor(edges[:, 2]).long())

        def scorer(self, graph):
            return SimpleNamespace(scores=lambda queries, candidates=None: self.scores(graph, queries))

    Toy.batches, Toy.on_step = [], lambda count: None
    monkeypatch.setitem(MODELS, "toy", "Toy")
    monkeypatch.setitem(sys.modules, "pathe.models.toy", SimpleNamespace(Toy=Toy))
    return Toy
