"""The bridge model behind the model protocol: its defaults and its training loss."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor, nn

from pathe.errors import PatheError, option
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.bridge.layout import ABSENT
from pathe.models.bridge import defaults
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.contexts import NOBODY, Cold, Contexts, hidden_types, sample_entities, surroundings
from pathe.models.bridge.migration import from_format_1
from pathe.models.bridge.network import Network, ScoringHead
from pathe.models.bridge.relation_task import RelationHead, RelationScorer, relation_logits, relation_loss
from pathe.models.bridge.scorer import BridgeScorer
from pathe.models.bridge.statistics import Statistics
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
        head = ScoringHead(config) if config.task == "link" else RelationHead(config, len(relations))
        self.network = Network(config, relations, head)
        self.has_learned = False
        """Whether its training goes on from another model's weights, which takes fewer and smaller steps."""

    @classmethod
    def complete(cls, config: BridgeConfig, graph: Graph, valid: np.ndarray) -> BridgeConfig:
        return defaults.complete(config, graph, valid)

    @classmethod
    def default_start(cls, config: BridgeConfig, graph: Graph) -> str:
        return defaults.start(config, graph)

    def adapted(self, config: BridgeConfig, graph: Graph) -> "Bridge":
        """A new relation's rows start at zero where the statistics serve it, so that at first no score changes."""
        if config.task == "relation" and graph.relations != self.relations:
            raise PatheError(
                "a model that ranks relations has an output for each, so it goes on only with the same relations; "
                f"use {option('start', 'scratch')}"
            )
        model = type(self).create(config, graph)
        assert isinstance(model, Bridge) and model.network.relation_encoder.tables
        model.load_state_dict({key: value for key, value in self.state_dict().items() if ".tables." not in key}, False)
        model.network.relation_encoder.tables.take_rows(self.network.relation_encoder.tables, bool(config.statistics))
        model.has_learned = True
        return model

    @classmethod
    def migrated(
        cls, format_version: int, config: dict[str, Any], weights: dict[str, Tensor]
    ) -> tuple[dict[str, Any], dict[str, Tensor]]:
        return from_format_1(config, weights) if format_version == 1 else (config, weights)

    def schedule(self, graph: Graph) -> dict[str, Any]:
        return defaults.schedule(self.config, graph, self.has_learned)

    def matrices(self) -> list[Tensor]:
        layers = [layer for layer in self.modules() if isinstance(layer, nn.Linear) and layer.in_features > 1]
        propagation = self.network.propagation
        return [propagation.relation_proj, propagation.linear, *(layer.weight for layer in layers)]

    def relations_for(self, graph: Graph) -> tuple[str, ...]:
        if not self.config.statistics:
            return self.relations
        known = set(self.relations)
        return self.relations + tuple(label for label in graph.relations if label not in known)

    def loss(self, graph: Graph, triples: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        edges = directed(triples, graph.num_relations)
        hidden = hidden_types(graph, edges, hiding)
        if self.config.task == "link":
            return self._link_loss(graph, edges, hidden, hiding.bundles(graph, edges, rng), rng)
        contexts, network = self._near(graph, edges, NOBODY, rng), self.network
        queries, own = contexts.answered_queries(graph, edges, hidden)
        types = network.relation_encoder.embed_types(graph.relations, None)
        entities = network.entity_encoder(vstack([contexts.counts, own], format="csr"), types)
        limits = defaults.limits(self.config, graph, training=True)
        return relation_loss(relation_logits(network, types, entities, contexts, limits, queries, own), graph, triples)

    def _near(self, graph: Graph, edges: np.ndarray, sample: np.ndarray, rng: np.random.Generator) -> Contexts:
        """The part of the graph that a step works on. It holds every answer, since each is an anchor too."""
        contexts = Contexts.of(graph)
        if contexts.counts.shape[0] <= MOST_CONTEXTS:
            return contexts
        walked = surroundings(graph, edges, self.config.hops - 1, _WALKS, rng)
        return contexts.restricted(graph, np.concatenate([walked, sample]))

    def _link_loss(
        self, graph: Graph, edges: np.ndarray, hidden: np.ndarray, cold: Cold | None, rng: np.random.Generator
    ) -> Tensor:
        """Cross-entropy of the answer against negatives that are drawn by the coarse score, for both scores.

        Exponential noise on the keys makes the shortlist a priority sample, and each negative is weighted by the
        inverse of its chance, so the loss estimates the softmax over all entities.
        """
        config, network = self.config, self.network
        sample, log_weight = sample_entities(graph, config.sample, rng)
        contexts = self._near(graph, edges, sample, rng)
        queries, own = contexts.answered_queries(graph, edges, hidden, cold)
        pool = contexts.pool(
            sample,
            rng.integers(_NOISE, size=len(edges)),
            log_weight=log_weight,
            sharpness=config.sharpness,
            noise=rng.standard_exponential(_NOISE, dtype=np.float32),
        )
        statistics = Statistics.of(graph) if config.statistics else None
        features = statistics.type_features(edges, hidden) if statistics else None
        types = network.relation_encoder.embed_types(graph.relations, features)
        entities = network.entity_encoder(vstack([contexts.counts, own], format="csr"), types)
        asked = network.embed_queries(
            types, entities, queries, statistics.of_queries(edges, queries, own) if statistics else None
        )
        limits = defaults.limits(config, graph, training=True)
        found, coarse, full = network(types, entities, asked, contexts.edges, limits, pool)
        weight = found.log_weight.where(found.entity != ABSENT, -torch.inf)
        full_loss, coarse_loss = (-(scores + weight).log_softmax(1)[:, 0].mean() for scores in (full, coarse))
        return full_loss + config.coarse_weight * coarse_loss

    def scorer(self, graph: Graph) -> Scorer:
        return (BridgeScorer if self.config.task == "link" else RelationScorer)(self.network, self.config, graph)
