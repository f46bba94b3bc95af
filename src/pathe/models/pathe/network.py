"""The published network, up to an entity's embedding, and the weights of its heads.

An entity token is projected from the entity's counts. A post-norm Transformer reads each sequence, with positions that
count from the entity, and its state there is one view. An aggregator makes one embedding of the views.

Shapes: E entities, S sequences, T tokens, R relations, d width.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from pathe.kernels.bags import bag_sums
from pathe.kernels.pathe.attention import Ragged
from pathe.kernels.segments import take
from pathe.models.pathe.aggregators import AGGREGATORS
from pathe.models.pathe.config import PathEConfig
from pathe.models.pathe.hidden import counts_without
from pathe.models.pathe.layers import (
    INIT_STD,
    ByLength,
    attention_inputs,
    offsets,
    plain_rows,
    read_all,
    read_at,
    transformer_layers,
)
from pathe.models.pathe.losses import MARGINS
from pathe.models.pathe.projectors import Projector


class Embedded(NamedTuple):
    vectors: Tensor
    """[E, d]"""
    views: Tensor
    """[S, d]: those of each entity in turn, if context heads will read them, and else none."""
    sizes: np.ndarray
    """[E]: each entity's number of views."""

    @classmethod
    def join(cls, parts: Iterable["Embedded"], vectors: Tensor) -> "Embedded":
        """Each part is copied into [E, d] `vectors` as it comes, so that they are never held twice."""
        views, sizes, first = [], np.empty(len(vectors), np.int64), 0
        for part in parts:
            place = slice(first, first := first + len(part.sizes))
            vectors[place], sizes[place] = part.vectors, part.sizes
            views.append(part.views)
        return cls(vectors, torch.cat(views), sizes)


class Encoder(nn.Module):
    positions: Tensor

    def __init__(self, config: PathEConfig) -> None:
        super().__init__()
        width, self.position_scheme = config.embedding_dim, config.positions
        if config.positions == "none":
            self.register_buffer("positions", torch.zeros(1, width), persistent=False)
        else:
            farthest = (2 if config.positions == "relative" else 4) * config.walk_steps
            self.positions = nn.Parameter(INIT_STD * torch.randn(farthest + 1, width))
        sizes = config.num_encoder_layers, width, config.nhead, config.dim_feedforward
        self.layers, self.norm = transformer_layers(*sizes, config.dropout), nn.LayerNorm(width)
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
        if self.position_scheme == "left_to_right":
            # An entity's position now differs between its sequences, so they share no query.
            ragged = ragged._replace(groups=np.arange(len(ragged.starts)), distances=offsets(ragged.starts))
        elif self.position_scheme == "none":
            ragged = ragged._replace(distances=np.zeros_like(ragged.distances))
        if not early:
            firsts = centres[ragged.groups[:-1]]
            own = (
                take(self.positions, ragged.distances[firsts])
                if self.position_scheme == "left_to_right"
                else self.positions[0]
            )
            return self.norm(read_at(last, take(table, ragged.tokens[firsts]) + own, table, self.positions, ragged))

        batches = ByLength(ragged.starts)
        # A state is a token plus a position, so the first layer projects the two tables, and not every state.
        columns = np.stack([ragged.tokens, len(table) + ragged.distances], axis=1)[batches.order].ravel()
        pairs = csr_array(
            (np.ones(len(columns), np.float32), columns, np.arange(0, len(columns) + 1, 2)),
            shape=(len(batches.order), len(table) + len(self.positions)),
        )
        inputs = [
            attention_inputs(early[0], table),
            self.positions @ early[0].get_parameter("self_attn.in_proj_weight").T,
        ]
        states = bag_sums(pairs, torch.cat([table, self.positions]))
        states = read_all(early[0], batches, states, bag_sums(pairs, torch.cat(inputs)))
        for layer in early[1:]:
            states = read_all(layer, batches, states)
        query_states = take(states, batches.places[centres])
        return self.norm(read_at(last, query_states, *plain_rows(states, ragged.starts, batches.places)))


def _distinct(tokens: np.ndarray, count: int) -> np.ndarray:
    """The tokens sorted, each once. Marking them among all `count` is faster than sorting, unless they are very few."""
    if 64 * len(tokens) < count:
        return np.unique(tokens)
    used = np.zeros(count, bool)
    used[tokens] = True
    return np.flatnonzero(used)


class Network(nn.Module):
    def __init__(self, config: PathEConfig, num_relations: int) -> None:
        super().__init__()
        width = config.embedding_dim
        self.projector = Projector(config, num_relations)
        self.path_relations = nn.Parameter(torch.randn(num_relations, width))
        self.encoder = Encoder(config)
        self.aggregator = AGGREGATORS[config.ent_aggregation](config)
        self.link_relations = nn.Parameter(torch.randn(num_relations, width))
        self.link_hidden, self.link_output = nn.Linear(3 * width, width), nn.Linear(width, 1)
        # The score starts as a sum of penalties, each of which a relation can hold against some entities.
        nn.init.constant_(self.link_output.weight, -4 / width**0.5)
        if config.loss in MARGINS:
            # The penalties add up to about √d. A binary loss would remove so large an offset by silencing every unit.
            nn.init.constant_(self.link_output.bias, width**0.5 - MARGINS[config.loss])
        self.relation_head = nn.Linear(2 * width, num_relations)
        # The first updates a head from its tail's views, and the second a tail from its head's.
        self.context = nn.ModuleList(
            nn.MultiheadAttention(width, config.context_heads) for _ in range(2 if config.context_heads else 0)
        )

    def forward(self, counts: csr_array, ragged: Ragged, uncounted: np.ndarray | None = None) -> Embedded:
        """An embedding for each group of sequences. Token R + i stands for row i of `counts`.

        uncounted: [n, 3] edges to take out of the counts, each from an entity that is among the tokens.
        """

        def project(entities: np.ndarray) -> tuple[Tensor, np.ndarray]:
            own = counts[entities]
            if uncounted is not None:
                own = counts_without(own, np.searchsorted(entities, uncounted[:, 0]), uncounted[:, 1])
            return self.projector(own)

        return self.read(ragged, counts.shape[0], project)

    def read(self, ragged: Ragged, count: int, project: Callable[[np.ndarray], tuple[Tensor, np.ndarray]]) -> Embedded:
        """The same, where `project` gives what the projector would for some sorted entities out of `count`."""
        num_relations = len(self.path_relations)
        rows = np.empty(num_relations + count, np.int32)  # only the places of tokens are touched
        used = _distinct(ragged.tokens, len(rows))
        entities = used[used >= num_relations] - num_relations
        projected, token_rows = project(entities)
        rows[:num_relations] = np.arange(num_relations)
        rows[num_relations + entities] = num_relations + token_rows
        table = torch.cat([self.path_relations, projected])
        views = self.encoder(table, ragged._replace(tokens=rows.take(ragged.tokens)))
        kept = views if self.context else views.new_empty(0, views.shape[1])
        return Embedded(self.aggregator(views, ragged.groups), kept, np.diff(ragged.groups))
