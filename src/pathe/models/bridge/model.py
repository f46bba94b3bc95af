"""The bridge model behind the model protocol: its defaults and its training loss."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor, nn

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.bridge.layout import ABSENT
from pathe.models.bridge import config as defaults
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.contexts import NOBODY, Contexts, sample_entities, surroundings
from pathe.models.bridge.network import Network
from pathe.models.bridge.relations import RelationNetwork, RelationScorer, relation_loss
from pathe.models.bridge.scorer import BridgeScorer
from pathe.models.protocol import Model, Scorer

MOST_CONTEXTS = 1 << 16
"""Past this many distinct contexts, a training step works on the entities near its queries alone."""
_WALKS = 128
_NOISE = 1 << 16


class Bridge(Model):
    name = "bridge"
    config_type = BridgeConfig
    adjustable = ("senders", "fanout", "fanin", "shortlist")

    def __init__(self, config: BridgeConfig, relations: tuple[str, ...]) -> None:
        super().__init__(config, relations)
        self.network = (Network if config.task == "link" else RelationNetwork)(config, 2 * len(relations))

    @classmethod
    def complete(cls, config: BridgeConfig, graph: Graph, valid: np.ndarray) -> BridgeConfig:
        return defaults.complete(config, graph, valid)

    def schedule(self, graph: Graph) -> dict[str, Any]:
        return defaults.schedule(self.config, graph)

    def matrices(self) -> list[Tensor]:
        layers = [layer for layer in self.modules() if isinstance(layer, nn.Linear) and layer.in_features > 1]
        return [self.network.mix, self.network.linear, *(layer.weight for layer in layers)]

    def loss(self, graph: Graph, triples: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        edges = directed(triples, graph.num_relations)
        if self.config.task == "link":
            return self._link_loss(graph, edges, hiding, rng)
        contexts = self._near(graph, edges, NOBODY, rng)
        queries, own = contexts.answered_queries(graph, edges, hiding)
        tables = self.network.tables(vstack([contexts.counts, own], format="csr"))
        return relation_loss(self.network(tables, contexts, queries, own), graph, triples)

    def _near(self, graph: Graph, edges: np.ndarray, sample: np.ndarray, rng: np.random.Generator) -> Contexts:
        """The part of the graph that a step works on. It holds every answer, since each is an anchor too."""
        contexts = Contexts.of(graph)
        if contexts.counts.shape[0] <= MOST_CONTEXTS:
            return contexts
        walked = surroundings(graph, edges, self.config.hops - 1, _WALKS, rng)
        return contexts.restricted(graph, np.concatenate([walked, sample]))

    def _link_loss(self, graph: Graph, edges: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        """Cross-entropy of the answer against negatives that are drawn by the coarse score, for both scores.

        Exponential noise on the keys makes the shortlist a priority sample, and each negative is boosted by the inverse
        of its chance, so the loss estimates the softmax over all entities.
        """
        config = self.config
        sample, log_weight = sample_entities(graph, config.sample, rng)
        contexts = self._near(graph, edges, sample, rng)
        queries, own = contexts.answered_queries(graph, edges, hiding)
        pool = contexts.pool(
            sample,
            rng.integers(_NOISE, size=len(edges)),
            log_weight=log_weight,
            sharpness=config.sharpness,
            noise=rng.standard_exponential(_NOISE, dtype=np.float32),
        )
        tables = self.network.tables(vstack([contexts.counts, own], format="csr"))
        found, coarse, full = self.network(tables, contexts.edges, queries, pool, config.negatives)
        boost = found.boost.where(found.entity != ABSENT, -torch.inf)
        full_loss, coarse_loss = (-(scores + boost).log_softmax(1)[:, 0].mean() for scores in (full, coarse))
        return full_loss + config.coarse_weight * coarse_loss

    def scorer(self, graph: Graph) -> Scorer:
        if isinstance(self.network, RelationNetwork):
            return RelationScorer(self.network, graph)
        return BridgeScorer(self.network, graph)
