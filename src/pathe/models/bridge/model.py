"""The bridge model behind the model protocol: its defaults and its training loss."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor, nn

from pathe.errors import PatheError, option
from pathe.graph.derived import TEXT_KINDS
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.bridge.layout import ABSENT
from pathe.models.bridge import defaults, text
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.contexts import NOBODY, Cold, Contexts, hidden_types, sample_entities, surroundings
from pathe.models.bridge.migration import from_format_1
from pathe.models.bridge.network import Network, ScoringHead
from pathe.models.bridge.relation_task import RelationHead, RelationScorer, relation_logits, relation_loss
from pathe.models.bridge.scorer import BridgeScorer
from pathe.models.bridge.statistics import Statistics
from pathe.models.bridge.text import View, ViewScorer
from pathe.models.protocol import Model, Scorer

log = logging.getLogger(__name__)

MOST_CONTEXTS = 1 << 16
"""Past this many distinct contexts, a training step works on the entities near its queries alone."""
_WALKS = 128
_NOISE = 1 << 16


class Bridge(Model):
    name = "bridge"
    config_type = BridgeConfig
    adjustable = ("senders", "fanout", "fanin", "shortlist", "derived", "encoder")

    def __init__(self, config: BridgeConfig, relations: tuple[str, ...]) -> None:
        super().__init__(config, relations)
        head = ScoringHead(config) if config.task == "link" else RelationHead(config, len(relations))
        self.network = Network(config, relations + config.derived_relations, head)
        self.has_learned = False
        """Whether its training goes on from another model's weights, which takes fewer and smaller steps."""

    @classmethod
    def complete(cls, config: BridgeConfig, graph: Graph, valid: np.ndarray) -> BridgeConfig:
        config = text.with_kinds(config, graph)
        from_text = [kind for kind in config.kinds if kind in TEXT_KINDS]
        # Hops and senders go by the edges between entities, since an attribute's node joins almost any two.
        searched = defaults.complete(config, View.of(graph, from_text, config.encoder).graph, valid)
        return defaults.complete(replace(config, hops=searched.hops, senders=searched.senders), graph, valid)

    @classmethod
    def default_start(cls, config: BridgeConfig, graph: Graph) -> str:
        """For the same time, the pretrained weights are ahead on small and large graphs. They rank links only."""
        return "pretrained" if config.task == "link" else "scratch"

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

    def _view(self, graph: Graph) -> View:
        """A model that was trained on one graph reads what it read there. The pretrained one chooses for each graph."""
        kinds = self.config.kinds if self.relations else text.chosen_kinds(self.config, graph)
        text.check_table(graph, kinds)
        return View.of(graph, kinds, self.config.encoder)

    def known_part(self, graph: Graph) -> Graph:
        """With derived edges, it knows the entities of the table too."""
        view = self._view(graph)
        if view.entities == graph.num_entities:
            return graph
        return Graph(view.graph.entities[: view.entities], graph.relations, graph.triples, graph.table)

    @property
    def selections(self) -> int:
        return len(self.config.kinds) + bool(self.config.kinds)

    def select(self, graph: Graph, validate: Callable[[], float]) -> float | None:
        if not self.config.kinds:
            return None
        trained, best = self.config, validate()
        for kind in trained.kinds:
            kept = self.config
            self.config = replace(kept, derived=text.without(kept.kinds, kind))
            if (score := validate()) > best:
                log.info(f"leaving out the derived edges of the kind {kind}: validation MRR {best:.4f} -> {score:.4f}")
                best = score
            else:
                self.config = kept
        return None if self.config == trained else best

    def loss(self, graph: Graph, triples: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        view = text.training_view(self.config, graph, rng)
        graph, hiding = view.graph, view.hiding(hiding)
        edges = directed(triples, graph.num_relations)
        hidden = hidden_types(graph, edges, hiding)
        if self.config.task == "link":
            return self._link_loss(view, edges, hidden, hiding.bundles(graph, edges, rng), rng)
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
        self, view: View, edges: np.ndarray, hidden: np.ndarray, cold: Cold | None, rng: np.random.Generator
    ) -> Tensor:
        """Cross-entropy of the answer against negatives that are drawn by the coarse score, for both scores.

        Exponential noise on the keys makes the shortlist a priority sample, and each negative is weighted by the
        inverse of its chance, so the loss estimates the softmax over all entities.
        """
        config, network, graph = self.config, self.network, view.graph
        sample, log_weight = sample_entities(graph, config.sample, rng)
        can_answer = ~view.is_node(sample)
        sample, log_weight = sample[can_answer], log_weight[can_answer]
        contexts = self._near(graph, edges, sample, rng)
        queries, own = contexts.answered_queries(graph, edges, hidden, cold)
        pool = contexts.pool(
            sample,
            rng.integers(_NOISE, size=len(edges)),
            log_weight=log_weight,
            sharpness=config.sharpness,
            noise=rng.standard_exponential(_NOISE, dtype=np.float32),
        )
        if view.entities < graph.num_entities:
            held = np.arange(len(pool.allowed)) if contexts.entities is None else contexts.entities
            pool.allowed[view.is_node(held)] = False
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
        if self.config.task == "relation":
            return RelationScorer(self.network, self.config, graph)
        view = self._view(graph)
        scorer = BridgeScorer(self.network, self.config, view.graph)
        return ViewScorer(scorer, view) if view.derived_relations else scorer
