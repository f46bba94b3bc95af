"""Relation prediction with the bridge model.

A state spreads from the head to the tail, and another from the tail to the head, under one question that names no
relation. The two states that arrive, and the two entities' contexts, give the logits.

Shapes: Q pairs, R relations, Y = 2R edge types, W width, H hidden units.
"""

import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from torch import Tensor, nn

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.bags import bag_sums
from pathe.kernels.bridge.layout import Coarse, Limits, Queries, Search
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.contexts import NOBODY, Contexts
from pathe.models.bridge.network import EntityEmbeddings, Network
from pathe.models.bridge.propagation import find_shortlist
from pathe.models.bridge.relation_encoder import TypeEmbeddings
from pathe.models.bridge.scorer import Bound
from pathe.models.protocol import Path
from pathe.models.tasks import untrained

_BLOCK = 256


class RelationHead(nn.Module):
    def __init__(self, config: BridgeConfig, relations: int) -> None:
        super().__init__()
        hidden = 2 * config.hidden
        # A context of width W cannot hold which of hundreds of relations an entity has, so the counts come in whole.
        self.end_counts = nn.Parameter(0.1 * torch.randn(4 * relations, hidden))
        self.arrivals = nn.Linear(4 * config.width, hidden)
        self.classifier = nn.Sequential(
            nn.LayerNorm(hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, relations)
        )

    def forward(self, arrivals: Tensor, log_counts: csr_array) -> Tensor:
        """arrivals: [Q, 4W], a state and a context from each end. log_counts: [Q, 2Y], of the head and the tail."""
        return self.classifier(self.arrivals(arrivals) + bag_sums(log_counts, self.end_counts))


def relation_logits(
    network: Network,
    types: TypeEmbeddings,
    entities: EntityEmbeddings,
    contexts: Contexts,
    limits: Limits,
    queries: Queries,
    own: csr_array,
) -> Tensor:
    """[Q, R] logits, from the `answered_queries` of Q triples and then their reverses."""
    count = len(queries.anchor)
    # The type is the answer. It has chosen what is hidden, and nothing else may read it.
    queries = queries._replace(type=np.zeros_like(queries.type), own_popularity=0 * queries.own_popularity)
    asked = network.embed_queries(types, entities, queries, None)
    nothing = torch.zeros_like(asked.type)
    coarse = Coarse(entities.context, nothing, nothing, nothing[:, 0], nothing[:, 0], nothing[:, :0])
    pool = contexts.pool(NOBODY, np.zeros(count), closed=True)
    search = Search(contexts.edges, queries, limits._replace(places=0), pool, coarse)
    arrived = find_shortlist(search, network.propagation.weights(types, entities, asked)).final_state[:, 0]
    arrivals = torch.cat(torch.cat([arrived, asked.anchor], dim=1).chunk(2), dim=1)
    counts = hstack([own[: count // 2], own[count // 2 : count]], format="csr")
    return network.head(arrivals, network.entity_encoder.log_counts(counts))


def relation_loss(logits: Tensor, graph: Graph, triples: np.ndarray) -> Tensor:
    """Cross-entropy of each triple's relation against those that do not join its head to its tail."""
    rows, stated = graph.links(triples[:, 0], triples[:, 2])
    other = (stated < graph.num_relations) & (stated != triples[rows, 1])
    barred = np.zeros(logits.shape, bool)
    barred[rows[other], stated[other]] = True
    logits = logits.masked_fill(torch.as_tensor(barred, device=logits.device), -torch.inf)
    return nn.functional.cross_entropy(logits, torch.tensor(triples[:, 1], dtype=torch.int64, device=logits.device))


class RelationScorer(Bound):
    def relation_scores(self, pairs: np.ndarray) -> Tensor:
        return self._logits(np.insert(pairs, 1, 0, axis=1), None)

    def relation_scores_without(self, triples: np.ndarray, hiding: Hiding) -> Tensor:
        return self._logits(triples, hiding)

    @torch.no_grad()
    def _logits(self, triples: np.ndarray, hiding: Hiding | None) -> Tensor:
        blocks = []
        for start in range(0, len(triples), _BLOCK):
            edges = directed(triples[start : start + _BLOCK], self.graph.num_relations)
            with self.answered(edges, hiding) as (entities, queries, own):
                blocks.append(
                    relation_logits(self.network, self.types, entities, self.contexts, self.limits, queries, own)
                )
        return torch.cat(blocks)

    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        raise untrained("link")

    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        raise untrained("link")

    def paths(
        self, edges: np.ndarray, hiding: Hiding | None, top: int, relations: np.ndarray | None = None
    ) -> list[list[Path]]:
        raise untrained("link")
