"""The bridge model's network, in four parts.

1. The relation encoder (`relation_encoder.py`) gives vectors for the graph's edge types and for each query.
2. The entity encoder embeds an entity from its relational context alone: its count of each edge type.
3. Propagation (`propagation.py`) starts a state at the query's anchor and passes messages for L - 1 hops, from the
   strongest entities only. A coarse score then picks a shortlist, whose members take the last hop.
4. The scoring head reads a candidate's state, context and popularity, and what the graph's rules say of it.

Shapes: C context rows, Y edge types, Q queries, K shortlist places, L hops, W width, H hidden units.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from pathe.graph.graph import inverse
from pathe.kernels.bags import bag_sums, routed_bag_sums
from pathe.kernels.bridge.evidence import RULE_SCORES, rule_scores
from pathe.kernels.bridge.layout import Coarse, Edges, Limits, Pool, Queries, Search, Shortlist, Weights
from pathe.kernels.bridge.rules import Rules
from pathe.kernels.segments import take
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.contexts import log_counts
from pathe.models.bridge.propagation import find_shortlist
from pathe.models.bridge.relation_encoder import PairEmbeddings, RelationEncoder, TypeEmbeddings, log_scaled, normal
from pathe.models.bridge.statistics import QueryStatistics

_RULE_FEATURES = 3 * RULE_SCORES


class EntityEmbeddings(NamedTuple):
    context: Tensor  # [C, W]
    gate: Tensor  # [C, W] scales what the entity sends
    profile: csr_array  # [C, Y] how much of each edge type it has, as weights of the pairs' affinities


class QueryEmbeddings(NamedTuple):
    queries: Queries
    type: Tensor  # [Q, W]
    anchor: Tensor  # [Q, W] its context
    pairs: PairEmbeddings | None = None
    rules: Rules | None = None

    @property
    def both(self) -> Tensor:
        return torch.cat([self.type, self.anchor], dim=1)

    def select(self, index: np.ndarray) -> "QueryEmbeddings":
        rules = self.rules and self.rules._replace(span=self.rules.span[index])
        type_, anchor = take(self.type, index), take(self.anchor, index)
        return QueryEmbeddings(self.queries.select(index), type_, anchor, self.pairs, rules)


class Scored(NamedTuple):
    shortlist: Shortlist
    coarse: Tensor  # [Q, K]
    full: Tensor  # [Q, K]


def _zeroed(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def _dot(rows: Tensor, vectors: Tensor) -> Tensor:
    """[Q, K, W] · [Q, W]. A matrix product could round equal rows differently, which would break ties."""
    return (rows * vectors[:, None]).sum(2)


class EntityEncoder(nn.Module):
    def __init__(self, config: BridgeConfig) -> None:
        super().__init__()
        width, self.dropout = config.width, config.dropout
        self.by_degree = nn.Linear(1, width)
        self.context = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
        self.gate = _zeroed(nn.Linear(width, width))
        self.damping = nn.Parameter(0.7 * torch.rand(1, width))

    def log_counts(self, counts: csr_array) -> csr_array:
        logs = log_counts(counts)
        if self.training and self.dropout:
            logs.data *= (torch.rand(len(logs.data)).numpy() > self.dropout) / np.float32(1 - self.dropout)
        return logs

    def forward(self, counts: csr_array, types: TypeEmbeddings) -> EntityEmbeddings:
        """Embed [C, Y] rows of counts. The gate falls with the degree, by a learned power for each channel."""
        logs = self.log_counts(counts)
        log_degree = torch.tensor(np.log1p(counts.sum(axis=1), dtype=np.float32), device=self.damping.device)[:, None]
        context = self.context(bag_sums(logs, types.context) + self.by_degree(0.3 * log_degree))
        gate = self.gate(context).addmm_(log_degree, -self.damping).sigmoid()
        weights = logs.data / np.repeat(np.sqrt(logs.sum(axis=1) + 1), np.diff(logs.indptr))
        return EntityEmbeddings(context, gate, csr_array((weights, logs.indices, logs.indptr), shape=logs.shape))


class Propagation(nn.Module):
    """The weights of the hops. `Weights` says what each is, and `propagate` what is done with them."""

    def __init__(self, config: BridgeConfig) -> None:
        super().__init__()
        width, hops = config.width, config.hops
        assert hops, "the config is completed before a model is built"
        self.boundary = nn.Linear(2 * width, width)
        self.query_gate = nn.Linear(2 * width, hops * width)
        self.relation_proj = normal(hops, width, width, deviation=0.05)
        self.query_bias = normal(hops, 2, width, deviation=0.5)
        self.linear = normal(hops, width, width, deviation=(3 * width) ** -0.5)
        self.bias = normal(hops, width, deviation=(3 * width) ** -0.5)
        self.norm_weight = nn.Parameter(torch.ones(hops, width))
        self.norm_bias = nn.Parameter(torch.zeros(hops, width))

    def weights(self, types: TypeEmbeddings, entities: EntityEmbeddings, asked: QueryEmbeddings) -> Weights:
        query = asked.both
        # The factors make up for the gate, which starts at a quarter or so.
        return Weights(
            boundary=4 * self.boundary(query),
            query_gate=self.query_gate(query).view(len(query), *self.bias.shape),
            relation=types.relation,
            pair=asked.pairs.message if asked.pairs else torch.zeros_like(asked.type[:1]),
            relation_proj=self.relation_proj,
            relation_bias=types.relation_bias,
            query_bias=self.query_bias,
            gate=entities.gate,
            linear=2 * self.linear,
            bias=self.bias,
            norm_weight=self.norm_weight,
            norm_bias=self.norm_bias,
        )


class ScoringHead(nn.Module):
    """Both scores begin with the prior: what the query makes of an entity's context and popularity, with no path."""

    def __init__(self, config: BridgeConfig) -> None:
        super().__init__()
        width, hidden = config.width, config.hidden
        self.prior = nn.Sequential(nn.Linear(2 * width, hidden), nn.ReLU(), _zeroed(nn.Linear(hidden, width + 2)))
        self.state_weight = _zeroed(nn.Linear(width, width))
        evidence = width + _RULE_FEATURES if config.statistics else 0
        self.from_candidate = nn.Linear(2 * width + 1 + evidence, hidden, bias=False)
        self.from_query = nn.Linear(2 * width, hidden)
        self.out = normal(hidden, deviation=(3 * hidden) ** -0.5)
        if config.statistics:
            self.rule_weight = _zeroed(nn.Linear(2 * width, _RULE_FEATURES))

    def coarse(self, entities: EntityEmbeddings, asked: QueryEmbeddings, with_affinity: bool) -> Coarse:
        """with_affinity: that term is computed for every context, so it is left out if no shortlist is chosen."""
        prior = self.prior(asked.both)
        return Coarse(
            context=entities.context,
            context_weight=prior[:, 2:],
            state_weight=self.state_weight(asked.type),
            popularity_weight=1 + prior[:, 0],
            popularity_step=prior[:, 1],
            affinity=_affinity_scores(entities, asked) if with_affinity else asked.type[:, :0],
        )

    def forward(
        self, search: Search, found: Shortlist, entities: EntityEmbeddings, asked: QueryEmbeddings
    ) -> tuple[Tensor, Tensor]:
        """The [Q, K] coarse and full scores."""
        terms, popularity, query = search.coarse, found.popularity, asked.both
        context = entities.context.index_select(0, found.row.view(-1)).view_as(found.state)
        prior = _dot(context, terms.context_weight) + terms.popularity_weight[:, None] * popularity
        prior = full = prior + terms.popularity_step[:, None] * (popularity > 0)
        features = [found.final_state, context, popularity[..., None]]
        if asked.pairs and asked.rules:
            rows = found.row.cpu().numpy()
            affinity = routed_bag_sums(entities.profile, rows, asked.queries.pair_row, asked.pairs.affinity)
            by_rules = _rule_features(search, asked.rules, found.entity)
            features += [affinity, by_rules]
            prior = prior + affinity[..., 0]
            full = prior + _dot(by_rules, self.rule_weight(query))
        hidden = self.from_candidate(torch.cat(features, dim=2)).add_(self.from_query(query)[:, None]).relu_()
        return prior + _dot(found.state, terms.state_weight), full + _dot(hidden, self.out[None])


@torch.no_grad()
def _affinity_scores(entities: EntityEmbeddings, asked: QueryEmbeddings) -> Tensor:
    """[Q, C]: channel 0 of every context's affinity, which is its term in the prior."""
    count, width = asked.type.shape
    if not asked.pairs:
        return asked.type[:, :0]
    by_type = take(asked.pairs.affinity[:, 0], asked.queries.pair_row.ravel()).view(count, -1)
    # The kernel is compiled for one width, so the queries go through it that many at a time.
    blocks = nn.functional.pad(by_type, (0, 0, 0, -count % width)).split(width)
    return torch.cat([bag_sums(entities.profile, block.T).T[:count] for block in blocks])[:count]


def _rule_features(search: Search, rules: Rules, candidates: Tensor) -> Tensor:
    """[Q, K, 3 · RULE_SCORES]: each score on a log scale; and its ratio to the best, plain and on that scale."""
    found = rule_scores(search.graph, search.queries, rules, search.limits.answer_edges, candidates.cpu().numpy())
    best, scores = torch.tensor(found, device=candidates.device).split([1, candidates.shape[1]], dim=1)
    relative = (scores / (best + 1e-9)).clamp_(max=1)
    return torch.cat([log_scaled(scores), 2 * relative, 2 * log_scaled(relative / 10)], dim=2)


class Network(nn.Module):
    def __init__(self, config: BridgeConfig, relations: tuple[str, ...], head: Any) -> None:
        """head: a `ScoringHead`, or for the relation task that task's own."""
        super().__init__()
        self.relation_encoder = RelationEncoder(config, relations)
        self.entity_encoder = EntityEncoder(config)
        self.propagation = Propagation(config)
        if config.statistics:
            self.query_statistics = nn.Linear(3 * config.width, config.width)
        self.head = head

    def embed_queries(
        self, types: TypeEmbeddings, entities: EntityEmbeddings, queries: Queries, statistics: QueryStatistics | None
    ) -> QueryEmbeddings:
        asked, anchor = take(types.query, queries.type), take(entities.context, queries.own_row[:, 0])
        if statistics is None:
            return QueryEmbeddings(queries, asked, anchor)
        pairs, pair_row = self.relation_encoder.embed_pairs(types, queries.type, statistics), statistics.pair_row
        own_types = np.stack([queries.type, inverse(queries.type, len(types.query) // 2)], axis=1)
        own_pairs = take(pairs.affinity, np.take_along_axis(pair_row, own_types, axis=1).ravel()).view(len(asked), -1)
        anchor_affinity = routed_bag_sums(entities.profile, queries.own_row[:, :1], pair_row, pairs.affinity)[:, 0]
        asked = asked + 2 * self.query_statistics(torch.cat([own_pairs, anchor_affinity], dim=1))
        return QueryEmbeddings(queries._replace(pair_row=pair_row), asked, anchor, pairs, statistics.rules)

    def forward(
        self,
        types: TypeEmbeddings,
        entities: EntityEmbeddings,
        asked: QueryEmbeddings,
        graph: Edges,
        limits: Limits,
        pool: Pool,
        keep_coarse: bool = False,
    ) -> Scored:
        coarse = self.head.coarse(entities, asked, with_affinity=limits.places > 0)
        search = Search(graph, asked.queries, limits, pool, coarse, keep_coarse)
        found = find_shortlist(search, self.propagation.weights(types, entities, asked))
        return Scored(found, *self.head(search, found, entities, asked))
