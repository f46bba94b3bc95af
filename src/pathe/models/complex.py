"""ComplEx (Trouillon et al., 2016): the reference with a vector for each entity.

score(anchor, type, answer) = Re Σ_k anchor_k · type_k · conj(answer_k). Each direction of a relation has its own
vector, and the regulariser is N3 (both after Lacroix et al., 2018). Predicting a triple's relation is a second loss
(Chen et al., 2021). A table holds the real parts and then the imaginary ones.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, softplus

from pathe.config import check_range
from pathe.errors import PatheError
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.pathe.attention import take
from pathe.kernels.pathe.dense import log_sum_exp
from pathe.models.negatives import draw_negatives
from pathe.models.transductive import Transductive

_MASKED = -1e9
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
    relation_weight: float = 1.0
    """Of the loss that predicts a triple's relation from its two entities."""

    def __post_init__(self) -> None:
        check_range(self, "model", ["rank"], 1, 8193)
        check_range(self, "model", ["negatives"], 1, 2**31)
        check_range(self, "model", ["regularisation", "relation_weight"], 0)


def product(a: Tensor, b: Tensor) -> Tensor:
    (a_real, a_imaginary), (b_real, b_imaginary) = a.chunk(2, 1), b.chunk(2, 1)
    return torch.cat([a_real * b_real - a_imaginary * b_imaginary, a_real * b_imaginary + a_imaginary * b_real], 1)


def conjugate(a: Tensor) -> Tensor:
    real, imaginary = a.chunk(2, 1)
    return torch.cat([real, -imaginary], 1)


def cubed_moduli(a: Tensor) -> Tensor:
    real, imaginary = a.square().chunk(2, 1)
    squares = real + imaginary
    return (squares * (squares + 1e-12).sqrt()).sum(1)


def _sparseness(graph: Graph) -> float:
    """From 0.01 to 0.1. An entity with few facts needs a stronger regulariser, and larger steps when it gets one."""
    return round(float(np.clip(0.8 * graph.num_entities / len(graph.triples), 0.01, 0.1)), 2)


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
        derived = {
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
        config, edges = self.config, directed(triples, graph.num_relations)
        negatives, log_weights = draw_negatives(graph, config.negatives, rng)
        # One look-up, since the gradient of each is as large as the table.
        vectors = take(self.entity_vectors, np.concatenate([triples[:, 0], triples[:, 2], negatives]))
        anchors, rivals = vectors.split([len(edges), len(negatives)])
        logits = self._type_scores(*anchors.chunk(2))
        labels = torch.tensor(np.tile(triples[:, 1], 2), dtype=torch.int64, device=logits.device)
        positives = logits.gather(1, labels[:, None])[:, 0]

        keys = edges[:, 0].astype(np.int64) * len(self.type_vectors) + edges[:, 1]
        _, firsts, queries = np.unique(keys, return_index=True, return_inverse=True)
        masses = self._rival_masses(graph, edges[firsts], take(anchors, firsts), rivals, negatives, log_weights)
        cubes = 2 * cubed_moduli(anchors) + take(cubed_moduli(self.type_vectors), edges[:, 1])
        losses = softplus(take(masses, queries) - positives) + config.regularisation * cubes
        return losses.mean() + config.relation_weight * cross_entropy(logits, labels)

    def _type_scores(self, heads: Tensor, tails: Tensor) -> Tensor:
        """[2n, R]: every relation's score from the head to the tail of n pairs, and then from the tail to the head."""
        forth, back = self.type_vectors.chunk(2)
        return (product(conjugate(heads), tails) @ torch.stack([forth, conjugate(back)]).mT).flatten(0, 1)

    def _rival_masses(
        self,
        graph: Graph,
        edges: np.ndarray,
        anchors: Tensor,
        rivals: Tensor,
        negatives: np.ndarray,
        log_weights: np.ndarray,
    ) -> Tensor:
        """[Q]: log (Σ exp score over the entities that do not answer each edge's query, for each one that does).

        Without that division, a query with many answers would push its held-out ones down that many times as hard.
        The sum is estimated from the negatives, but for the anchor's term: a symmetric relation scores its own anchor
        highly, and a sample would seldom hold it.
        """
        asked, device = product(anchors, take(self.type_vectors, edges[:, 1])), anchors.device
        scores = torch.addmm(torch.as_tensor(log_weights, device=device), asked, rivals.T)
        owners, known = graph.answers(edges[:, 0], edges[:, 1])
        columns = np.full(graph.num_entities, -1)
        columns[negatives] = np.arange(len(negatives))
        for rows, barred in ((owners, columns[known]), (np.arange(len(edges)), columns[edges[:, 0]])):
            scores.detach()[rows[barred >= 0], barred[barred >= 0]] = _MASKED
        loops = torch.as_tensor(graph.contains(edges[:, [0, 1, 0]]), device=device)
        own = (asked * anchors).sum(1).masked_fill(loops, _MASKED)
        return torch.logaddexp(log_sum_exp(scores), own) - own.new_tensor(np.log(np.bincount(owners)))
