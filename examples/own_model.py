"""A model of your own, DistMult, through pathe's trainer, evaluator and checkpoints.

Run it as: python examples/own_model.py GRAPH FOLDER
"""

import sys
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn.functional import cross_entropy, dropout

import pathe
from pathe.graph.graph import directed
from pathe.models.transductive import Transductive


@dataclass(frozen=True, kw_only=True)
class DistMultConfig:
    width: int = 32
    dropout: float = 0.3


class DistMult(Transductive):
    name = "distmult"
    config_type = DistMultConfig

    def __init__(self, config, relations, entities):
        super().__init__(config, relations, entities)
        self.vectors = nn.Parameter(0.1 * torch.randn(len(entities), config.width))
        self.types = nn.Parameter(torch.ones(2 * len(relations), config.width))

    def schedule(self, graph):
        return {"steps": 300, "learning_rate": 0.05}

    def forward(self, anchors, types):
        asked = dropout(self.vectors[anchors] * self.types[types], self.config.dropout, self.training)
        return asked @ self.vectors.T

    def loss(self, graph, triples, hiding, rng):
        edges = torch.tensor(directed(triples, graph.num_relations), dtype=torch.int64, device=self.vectors.device)
        anchors, types, answers = edges.T
        return cross_entropy(self(anchors, types), answers)


if __name__ == "__main__":
    graph, folder = pathe.load_graph(sys.argv[1]), sys.argv[2]
    pathe.train(graph, model=DistMult, out=folder, config={"model.width": 64})
    model = pathe.load_model(folder, model=DistMult)
    result = pathe.evaluate(model, graph)
    print(f"test MRR {result['all']['mrr']:.3f}, popularity {result['popularity']['all']['mrr']:.3f}")
