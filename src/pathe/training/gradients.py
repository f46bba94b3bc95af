"""The gradient of a step: averaged over its batches, and over the processes that share each batch."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
from torch import Tensor, nn

from pathe import processes
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.models.protocol import Model


class _Loss(nn.Module):
    """DistributedDataParallel watches `forward`, which a model does not have."""

    def __init__(self, model: Model, graph: Graph, hiding: Hiding) -> None:
        super().__init__()
        self.model, self.graph, self.hiding = model, graph, hiding

    def forward(self, triples: np.ndarray, rng: np.random.Generator) -> Tensor:
        return self.model.loss(self.graph, triples, self.hiding, rng)


class Gradients:
    def __init__(self, model: Model, graph: Graph, hiding: Hiding) -> None:
        self.number, self.count = processes.place()
        self.loss: Any = _Loss(model, graph, hiding)
        if self.count > 1:
            self.loss = nn.parallel.DistributedDataParallel(self.loss, find_unused_parameters=True)

    def add(self, batches: Sequence[np.ndarray], rng: np.random.Generator) -> float:
        """Add the gradient of the mean loss of some [n, 3] batches to the parameters', and return that loss."""
        total = np.zeros(1)
        for done, triples in enumerate(batches, 1):
            own = triples[self.number :: self.count]
            weight = len(own) * self.count / len(triples) / len(batches)
            with self.loss.no_sync() if self.count > 1 and done < len(batches) else nullcontext():
                # A process with no triple of its own still has to take part, with weight 0.
                loss = weight * self.loss(own if len(own) else triples[:1], rng)
                loss.backward()
            total += loss.item()
        return float(processes.all_reduce_sum(total)[0]) / self.count
