"""PathE behind the model protocol: its training loss and its default schedule.

An embedding does not depend on the triple that is scored, so a step embeds each of its entities once, and all its
queries share one sample of negatives.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, softplus

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.kernels.pathe.attention import take
from pathe.kernels.pathe.dense import log_sum_exp
from pathe.models.pathe.config import PathEConfig
from pathe.models.pathe.hidden import counts_without, hidden_triples
from pathe.models.pathe.network import Network
from pathe.models.pathe.scorer import PathEScorer
from pathe.models.pathe.sequences import WalkIndex
from pathe.models.protocol import Model, Scorer

_MASKED = -1e9
"""Finite, so that a query whose negatives are all known answers has no loss instead of a NaN."""


class PathE(Model):
    name = "pathe"
    config_type = PathEConfig

    def __init__(self, config: PathEConfig, relations: tuple[str, ...]) -> None:
        super().__init__(config, relations)
        self.network = Network(config, len(relations))

    def schedule(self, graph: Graph) -> dict[str, Any]:
        """A batch is at most 4% of the graph, so that hiding it leaves the graph much as it is."""
        triples, most = len(graph.triples), 4096 if self.config.num_encoder_layers == 1 else 256
        size = int(np.clip(triples // 25, 1, most))
        steps = int(np.clip(16 * triples // size, 600, 1500))
        return {"batch_size": size, "steps": steps, "learning_rate": 5e-3, "warmup_steps": 20, "clip_norm": 1.0}

    def loss(self, graph: Graph, triples: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        """Cross-entropy of each answer against the entities that the graph does not state, estimated from a sample."""
        config, network = self.config, self.network
        negatives, log_weights = draw_negatives(graph, config.num_negatives, rng)
        entities, places = np.unique(np.concatenate([triples[:, 0], triples[:, 2], negatives]), return_inverse=True)
        heads, tails, rivals = np.split(places, [len(triples), 2 * len(triples)])
        relations = triples[:, 1]

        hidden = np.unique(hidden_triples(graph, triples, hiding).indices) if config.hide_targets else None
        seed = int(rng.integers(2**63))
        ragged = WalkIndex.of(graph, config.mining).draw(entities, config.paths_per_entity, seed, hidden)
        vectors = network(graph.counts if hidden is None else counts_without(graph, hidden), ragged)
        as_head, by_relation, as_tail = network.link_terms(vectors)
        positives = network.link_scores(take(as_head, heads) + take(by_relation, relations) + take(as_tail, tails))

        columns = np.full(graph.num_entities, -1)
        columns[negatives] = np.arange(len(negatives))
        losses = []
        for side, (anchors, asking, answering) in enumerate([(heads, as_head, as_tail), (tails, as_tail, as_head)]):
            keys, queries = np.unique(anchors * graph.num_relations + relations, return_inverse=True)
            anchors, asked = np.divmod(keys, graph.num_relations)
            scores = network.all_link_scores(take(asking, anchors) + take(by_relation, asked), take(answering, rivals))
            rows, known = graph.answers(entities[anchors], asked + side * graph.num_relations)
            drawn = columns[known] >= 0
            # A masked score has no share of the softmax, and so no gradient, without autograd copying the matrix.
            scores.detach()[rows[drawn], columns[known[drawn]]] = _MASKED
            masses = log_sum_exp(scores.add_(torch.as_tensor(log_weights, device=scores.device)))
            losses.append(softplus(take(masses, queries) - positives))
        loss = torch.cat(losses).mean()
        if config.loss_weight == 1:
            return loss
        logits = network.relation_logits(take(vectors, heads), take(vectors, tails))
        labels = torch.tensor(relations, dtype=torch.int64, device=logits.device)
        return config.loss_weight * loss + (1 - config.loss_weight) * cross_entropy(logits, labels)

    def scorer(self, graph: Graph) -> Scorer:
        return PathEScorer(self.network, self.config, graph)


def draw_negatives(graph: Graph, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Distinct entities, and the log of the weights with which a sum over them estimates a sum over all entities.

    Half the chance is uniform, and half goes by degree^0.75.
    """
    if graph.num_entities <= count:
        return np.arange(graph.num_entities), np.zeros(graph.num_entities, np.float32)

    def build() -> np.ndarray:
        by_degree = graph.degrees**0.75
        return (by_degree / by_degree.sum() + 1 / graph.num_entities) / 2

    chances = graph.derived("negative chances", build)
    negatives, times = np.unique(rng.choice(graph.num_entities, count, p=chances), return_counts=True)
    return negatives, np.log(times / (count * chances[negatives])).astype(np.float32)
