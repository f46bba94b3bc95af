"""ComplEx (Trouillon et al., 2016): the reference with a vector for each entity.

score(anchor, type, answer) = Re Σ_k anchor_k · type_k · conj(answer_k). Each direction of a relation has its own
vector, and the regulariser is N3 (both after Lacroix et al., 2018). A row holds the real parts, then the imaginary.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from pathe.config import check_range
from pathe.errors import PatheError
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.dense import log_sum_exp
from pathe.kernels.segments import take
from pathe.models.negatives import MASKED, draw_negatives
from pathe.models.transductive import Transductive

_MOST_NUMBERS = 1 << 24
"""The derived rank keeps the entity table within so many complex numbers."""
_PASSES = 20


@dataclass(frozen=True, kw_only=True)
class ComplExConfig:
    """A field left None is derived from the graph."""

    rank: int | None = None
    """Complex numbers in a vector."""
    negatives: int = 512
    """Entities drawn each step, as the rivals of all its answers."""
    regularisation: float | None = None
    """The weight of N3: the cubed moduli of a query's anchor, type and answer."""

    def __post_init__(self) -> None:
        check_range(self, "model", ["rank"], 1, 8193)
        check_range(self, "model", ["negatives"], 1, 2**31)
        check_range(self, "model", ["regularisation"], 0)


def product(a: Tensor, b: Tensor) -> Tensor:
    """a_k · b_k, in complex numbers."""
    (a_real, a_imaginary), (b_real, b_imaginary) = a.chunk(2, 1), b.chunk(2, 1)
    return torch.cat([a_real * b_real - a_imaginary * b_imaginary, a_real * b_imaginary + a_imaginary * b_real], 1)


def cubed_moduli(a: Tensor) -> Tensor:
    """Σ_k |a_k|³ for each row, with a finite gradient at zero."""
    real, imaginary = a.square().chunk(2, 1)
    squares = real + imaginary
    return (squares * (squares + 1e-12).sqrt()).sum(1)


def _sparseness(graph: Graph) -> float:
    """From 0.01 to 0.1. An entity with few facts needs a stronger regulariser, and larger steps when it gets one."""
    return round(float(np.clip(0.4 * graph.num_entities / len(graph.triples), 0.01, 0.1)), 2)


class ComplEx(Transductive):
    name = "complex"
    config_type = ComplExConfig

    def __init__(self, config: ComplExConfig, relations: tuple[str, ...], entities: tuple[str, ...]) -> None:
        super().__init__(config, relations, entities)
        if config.rank is None:
            raise PatheError("model.rank is not set; ComplEx.complete derives it from a graph")
        self.entity_vectors = nn.Parameter(0.05 * torch.randn(len(entities), 2 * config.rank))
        self.type_vectors = nn.Parameter(0.05 * torch.randn(2 * len(relations), 2 * config.rank))

    @classmethod
    def complete(cls, config: ComplExConfig, graph: Graph, valid: np.ndarray) -> ComplExConfig:
        derived: dict[str, Any] = {
            "rank": int(np.clip(_MOST_NUMBERS // graph.num_entities // 16 * 16, 16, 128)),
            "regularisation": _sparseness(graph),
        }
        return replace(config, **{key: value for key, value in derived.items() if getattr(config, key) is None})

    def schedule(self, graph: Graph) -> dict[str, Any]:
        """Few large steps, since the optimiser goes through every entity's vector at each."""
        size = int(np.clip(len(graph.triples) // 16, 64, 4096))
        return {
            "batch_size": size,
            "steps": max(800, math.ceil(_PASSES * len(graph.triples) / size)),
            "learning_rate": max(0.03, _sparseness(graph)),
            "averaging": 0.99,
        }

    def forward(self, anchors: Tensor, types: Tensor) -> Tensor:
        return product(self.entity_vectors[anchors], self.type_vectors[types]) @ self.entity_vectors.T

    def embeddings(self) -> Tensor:
        return self.entity_vectors

    def loss(self, graph: Graph, triples: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        """log(1 + Σ exp(rival's score − answer's score) / n) + N3, for a query with n answers in the graph.

        Without the n, a query would push its held-out answers down that many times as hard as a plain softmax does.
        """
        config, edges = self.config, directed(triples, graph.num_relations)
        negatives, log_weights = draw_negatives(graph, config.negatives, rng)
        # One look-up, since the gradient of each is as large as the table.
        vectors = take(self.entity_vectors, np.concatenate([edges[:, 0], negatives]))
        anchors, rivals = vectors.split([len(edges), len(negatives)])
        asked = product(anchors, take(self.type_vectors, edges[:, 1]))
        positives = (asked * anchors.roll(len(triples), 0)).sum(1)

        keys = edges[:, 0].astype(np.int64) * len(self.type_vectors) + edges[:, 1]
        _, firsts, queries = np.unique(keys, return_index=True, return_inverse=True)
        scores = torch.addmm(asked.new_tensor(log_weights), take(asked, firsts), rivals.T)
        asking, types = edges[firsts, :2].T
        # A masked score has no share of the softmax, and so no gradient, without autograd copying the matrix.
        scores.detach()[graph.answers_among(asking, types, negatives)] = MASKED
        # A symmetric relation scores its own anchor highly, and a sample seldom holds it. So it is always a rival.
        drawn = np.flatnonzero(np.isin(asking, negatives))
        scores.detach()[drawn, np.searchsorted(negatives, asking[drawn])] = MASKED
        loops = torch.as_tensor(graph.contains(edges[:, [0, 1, 0]]), device=asked.device)
        masses = take(log_sum_exp(scores), queries).logaddexp((asked * anchors).sum(1).masked_fill(loops, MASKED))

        odds = masses - positives - asked.new_tensor(np.log(graph.counts[asking, types][queries]))
        cubes = 2 * cubed_moduli(anchors) + take(cubed_moduli(self.type_vectors), edges[:, 1])
        return (softplus(odds) + config.regularisation * cubes).mean()
