"""PathE behind the model protocol: its training step and its default schedule.

An embedding does not depend on the triple that is scored, so a step embeds each of its entities once, and all its
queries share one sample of negatives.
"""

import dataclasses
import re
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.models.negatives import MASKED, draw_negatives
from pathe.models.pathe.config import PathEConfig
from pathe.models.pathe.heads import Heads
from pathe.models.pathe.hidden import hidden_triples
from pathe.models.pathe.losses import link_losses, relation_loss
from pathe.models.pathe.network import Network
from pathe.models.pathe.scorer import PathEScorer
from pathe.models.pathe.sequences import WalkIndex
from pathe.models.protocol import Model, Scorer

_NO_INNER_MAP = re.compile(
    r"_relations$|positions$|features$|(incoming|outgoing)(\.attention)?\.weight$"  # tables
    r"|^link_output|^relation_head|^aggregator\.(inner|outer|weights)$"  # outputs, and the scalars of `laf`
)


class PathE(Model):
    name = "pathe"
    config_type = PathEConfig
    adjustable = ("paths_per_entity", "walk_seed")

    def __init__(self, config: PathEConfig, relations: tuple[str, ...]) -> None:
        super().__init__(config, relations)
        self.network = Network(config, len(relations))

    @classmethod
    def complete(cls, config: PathEConfig, graph: Graph, valid: np.ndarray) -> PathEConfig:
        return dataclasses.replace(config, loss_weight=config.shares["link"])

    @property
    def tasks(self) -> tuple[str, ...]:
        own = self.config.task
        return (own, *(task for task, share in self.config.shares.items() if share and task != own))

    def schedule(self, graph: Graph) -> dict[str, Any]:
        """A batch is at most 4% of the graph, so that hiding it leaves the graph much as it is."""
        config, triples = self.config, len(graph.triples)
        # Telling relations apart takes fewer passes than ranking all entities.
        passes, fewest, largest = (16, 600, 4096) if "link" in self.tasks else (4, 400, 1024)
        if config.num_encoder_layers > 1 or (config.context_heads and "link" in self.tasks):
            largest = 256
        size = int(np.clip(triples // 25, 1, largest))
        steps = int(np.clip(passes * triples // size, fewest, 1500))
        rates = {"learning_rate": 3e-3, "matrix_share": 2.0} if config.muon else {"learning_rate": 5e-3}
        return {"batch_size": size, "steps": steps, "warmup_steps": 20, "clip_norm": 1.0, **rates}

    def matrices(self) -> list[Tensor]:
        if not self.config.muon:
            return []
        parameters = self.network.named_parameters()
        return [weight for name, weight in parameters if weight.dim() == 2 and not _NO_INNER_MAP.search(name)]

    def loss(self, graph: Graph, triples: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        config, shares = self.config, self.config.shares
        negatives, log_weights = np.empty(0, np.int64), np.empty(0, np.float32)
        if shares["link"]:
            negatives, log_weights = draw_negatives(graph, config.num_negatives, rng)
        entities, places = np.unique(np.concatenate([triples[:, 0], triples[:, 2], negatives]), return_inverse=True)
        heads, tails, rivals = np.split(places, [len(triples), 2 * len(triples)])
        relations = triples[:, 1]

        hidden = np.unique(hidden_triples(graph, triples, hiding).indices) if config.hide_targets else None
        seed = int(rng.integers(2**63))
        ragged = WalkIndex.of(graph, config.mining).draw(entities, config.paths_per_entity, seed, hidden)
        uncounted = None if hidden is None else directed(graph.triples[hidden], graph.num_relations)
        scoring = Heads(self.network, self.network(graph.counts, ragged, uncounted))

        losses = {}
        if shares["link"]:
            losses["link"] = self._link_loss(graph, scoring, entities, (heads, relations, tails), rivals, log_weights)
        if shares["relation"]:
            losses["relation"] = relation_loss(config, graph, scoring.relation_logits(heads, tails), relations)
        return torch.stack([shares[task] * loss for task, loss in losses.items()]).sum()

    def _link_loss(
        self,
        graph: Graph,
        scoring: Heads,
        entities: np.ndarray,
        triples: tuple[np.ndarray, np.ndarray, np.ndarray],
        rivals: np.ndarray,
        log_weights: np.ndarray,
    ) -> Tensor:
        """Each answer against the rivals that the graph does not state. All are given by their place in `entities`."""
        positives, losses = scoring.link_scores(*triples), []
        for end, anchors in enumerate(triples[::2]):
            keys, queries = np.unique(anchors * graph.num_relations + triples[1], return_inverse=True)
            anchors, query_relations = np.divmod(keys, graph.num_relations)
            scores = scoring.against(end, anchors, query_relations, scoring, rivals)
            stated = graph.answers_among(
                entities[anchors], query_relations + end * graph.num_relations, entities[rivals]
            )
            scores.detach()[stated] = MASKED
            losses.append(link_losses(self.config.loss, positives, queries, scores, scores.new_tensor(log_weights)))
        return torch.cat(losses).mean()

    def scorer(self, graph: Graph) -> Scorer:
        return PathEScorer(self.network, self.config, graph)
