"""The published network, computed only where it is read.

An entity token is projected from the entity's counts. A post-norm Transformer reads each sequence, with positions that
count from the entity, and its state there is one view. An aggregator makes one embedding of the views.

The last layer of either Transformer is read at one token, so it attends from that token alone. With one query,
q·(W_k x) = (W_kᵀ q)·x and Σ a·(W_v x) = W_v Σ a·x, so no other token meets a matrix. Padding is never attended to.

Shapes: E entities, S sequences, R relations, H heads, d width.
"""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import leaky_relu_, linear

from pathe.kernels.bags import bag_sums
from pathe.kernels.pathe.attention import Ragged, attend, owners, padded, take
from pathe.kernels.pathe.dense import linear_of_relu
from pathe.kernels.pathe.pairs import pair_scores
from pathe.models.pathe.config import PathEConfig

_FAINT = 0.1
"""The initial scale of the positions and the summary token, which must not outweigh what tells entities apart."""


def _layers(count: int, config: PathEConfig, heads: int, hidden: int) -> nn.ModuleList:
    return nn.ModuleList(
        nn.TransformerEncoderLayer(config.embedding_dim, heads, hidden, config.dropout, batch_first=True)
        for _ in range(count)
    )


def read_at(layer: Any, focus: Tensor, table: Tensor, positions: Tensor, ragged: Ragged) -> Tensor:
    """[S, d]: the layer's output at one token of each sequence, whose input is its group's row of `focus`."""
    attention, width = layer.self_attn, focus.shape[1]
    heads, size = attention.num_heads, attention.head_dim
    to_query, to_key, to_value = attention.in_proj_weight.view(3, heads, size, width)
    # The key's bias adds the same to every logit.
    query_bias, _, value_bias = attention.in_proj_bias.view(3, width)
    from_key = to_key.mT / size**0.5
    queries = linear(focus, (from_key @ to_query).flatten(0, 1), (from_key @ query_bias.view(heads, size, 1)).flatten())
    mixed = attend(queries.view(-1, heads, width), table, positions, ragged)
    to_output = torch.einsum("ohs,hsd->ohd", attention.out_proj.weight.view(width, heads, size), to_value)
    attended = linear(mixed.flatten(1), to_output.flatten(1), attention.out_proj(value_bias))
    state = layer.norm1(layer.dropout1(attended).add_(take(focus, owners(ragged.groups))))
    # Dropout and ReLU commute.
    fed = linear_of_relu(layer.dropout(layer.linear1(state)), layer.linear2.weight, layer.linear2.bias)
    return layer.norm2(layer.dropout2(fed).add_(state))


def read_rows(layer: Any, focus: Tensor, table: Tensor, starts: np.ndarray, tokens: np.ndarray) -> Tensor:
    """`read_at` with no positions, and a focus for each sequence."""
    ragged = Ragged(np.arange(len(starts)), starts, tokens.astype(np.int32), np.zeros(len(tokens), np.int32))
    return read_at(layer, focus, table, torch.zeros_like(table[:1]), ragged)


class Projector(nn.Module):
    """Counts to entity tokens: the article's `dummy` projector for each direction, and the MLP that fuses the two."""

    def __init__(self, config: PathEConfig, num_relations: int) -> None:
        super().__init__()
        width = config.embedding_dim
        self.log_counts, self.dropout = config.log_counts, nn.Dropout(config.count_dropout)
        self.incoming, self.outgoing = nn.Linear(num_relations, width), nn.Linear(num_relations, width)
        self.mlp1, self.mlp2 = nn.Linear(2 * width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, counts: csr_array) -> Tensor:
        """counts: [n, 2R], outgoing first."""
        values = counts.data.astype(np.float32)
        values = self.dropout(torch.from_numpy(np.log1p(values) if self.log_counts else values)).numpy()
        # Nothing bends between the projections and mlp1, so they are one table.
        from_incoming, from_outgoing = self.mlp1.weight.chunk(2, dim=1)
        table = torch.cat([(from_outgoing @ self.outgoing.weight).T, (from_incoming @ self.incoming.weight).T])
        hidden = bag_sums(csr_array((values, counts.indices, counts.indptr), shape=counts.shape), table)
        hidden = hidden + self.mlp1(torch.cat([self.incoming.bias, self.outgoing.bias]))
        return leaky_relu_(self.mlp2(leaky_relu_(hidden)))


class Encoder(nn.Module):
    def __init__(self, config: PathEConfig) -> None:
        super().__init__()
        self.positions = nn.Parameter(_FAINT * torch.randn(2 * config.walk_steps + 1, config.embedding_dim))
        self.layers = _layers(config.num_encoder_layers, config, config.nhead, config.dim_feedforward)
        self.norm = nn.LayerNorm(config.embedding_dim)
        for matrix in self.layers.parameters():
            if matrix.dim() > 1:
                nn.init.xavier_uniform_(matrix)
        # A view starts from its own entity alone; otherwise the large tokens of the hubs on its walks drown it.
        for layer in self.layers:
            nn.init.zeros_(layer.get_parameter("self_attn.out_proj.weight"))

    def forward(self, table: Tensor, ragged: Ragged) -> Tensor:
        """[S, d]: the views."""
        *early, last = self.layers
        centres = np.flatnonzero(ragged.distances == 0)
        if not early:
            focus = take(table, ragged.tokens[centres[ragged.groups[:-1]]]) + self.positions[0]
            return self.norm(read_at(last, focus, table, self.positions, ragged))
        states, real = padded(take(table, ragged.tokens) + take(self.positions, ragged.distances), ragged.starts)
        for layer in early:
            states = layer(states, src_key_padding_mask=~real)
        states = states[real]
        return self.norm(read_rows(last, take(states, centres), states, ragged.starts, np.arange(len(states))))


class Average(nn.Module):
    def forward(self, views: Tensor, groups: np.ndarray) -> Tensor:
        sizes = np.diff(groups)
        return bag_sums(csr_array(((1 / sizes).astype(np.float32).repeat(sizes), np.arange(len(views)), groups)), views)


class Summary(nn.Module):
    """The `transformer` aggregator: a learned token attends to the views and itself, and they only to one another."""

    def __init__(self, config: PathEConfig) -> None:
        super().__init__()
        self.token = nn.Parameter(_FAINT * torch.randn(config.embedding_dim))
        self.layers = _layers(config.num_agg_layers, config, config.num_agg_heads, config.embedding_dim)
        for layer in self.layers[1:]:
            layer.load_state_dict(self.layers[0].state_dict())

    def forward(self, views: Tensor, groups: np.ndarray) -> Tensor:
        count = len(groups) - 1
        summaries = self.token.expand(count, -1)
        order = np.insert(np.arange(len(views)), groups[1:], len(views) + np.arange(count))
        for layer in self.layers:
            summaries = read_rows(layer, summaries, torch.cat([views, summaries]), groups + np.arange(count + 1), order)
            if layer is not self.layers[-1]:
                states, real = padded(views, groups)
                views = layer(states, src_key_padding_mask=~real)[real]
        return summaries


class Network(nn.Module):
    def __init__(self, config: PathEConfig, num_relations: int) -> None:
        super().__init__()
        width = config.embedding_dim
        self.projector = Projector(config, num_relations)
        self.path_relations = nn.Parameter(torch.randn(num_relations, width))
        self.encoder = Encoder(config)
        self.aggregator = Summary(config) if config.ent_aggregation == "transformer" else Average()
        self.link_relations = nn.Parameter(torch.randn(num_relations, width))
        self.link_hidden, self.link_output = nn.Linear(3 * width, width), nn.Linear(width, 1)
        # The score starts as a sum of penalties, each of which a relation can hold against a kind of entity.
        nn.init.constant_(self.link_output.weight, -4 / width**0.5)
        self.relation_head = nn.Linear(2 * width, num_relations)

    def forward(self, counts: csr_array, ragged: Ragged) -> Tensor:
        """[E, d]: an embedding for each group of sequences. Token R + i stands for row i of `counts`."""
        num_relations = len(self.path_relations)
        used = np.zeros(num_relations + counts.shape[0], bool)
        used[:num_relations] = used[ragged.tokens] = True
        table = torch.cat([self.path_relations, self.projector(counts[np.flatnonzero(used[num_relations:])])])
        tokens = (np.cumsum(used, dtype=np.int32) - 1).take(ragged.tokens)
        return self.aggregator(self.encoder(table, ragged._replace(tokens=tokens)), ragged.groups)

    def link_terms(self, embeddings: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What each entity as a head, each relation, and each entity as a tail add to the link head's hidden layer."""
        heads, relations, tails = self.link_hidden.weight.chunk(3, dim=1)
        return embeddings @ heads.T, linear(self.link_relations, relations, self.link_hidden.bias), embeddings @ tails.T

    def link_scores(self, hidden: Tensor) -> Tensor:
        """[n] from [n, d] sums of three link terms."""
        return self.link_output(hidden.relu())[:, 0]

    def all_link_scores(self, queries: Tensor, candidates: Tensor) -> Tensor:
        """[Q, C] from [Q, d] sums of two link terms and the [C, d] third ones."""
        return pair_scores(queries, candidates, self.link_output.weight[0]).add_(self.link_output.bias)

    def relation_logits(self, heads: Tensor, tails: Tensor) -> Tensor:
        """[n, R] from [n, d] embeddings."""
        return self.relation_head(torch.cat([heads, tails], dim=1))
