"""The relation encoder: vectors for a graph's edge types, and for each pair of a query and an edge type.

They are the sum of two sources. A network reads the graph's statistics, so it serves any relation. Tables hold rows
for the relations that the model was trained on. The pretrained model has no table, and a model may have no network.

Shapes: Y edge types, Q queries, P pairs, L hops, W width, H hidden units.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pathe.kernels.segments import take
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.statistics import PAIR_SHARES, TYPE_FEATURES, QueryStatistics


class TypeEmbeddings(NamedTuple):
    context: Tensor  # [Y, W] its part in the context of an entity that has it
    query: Tensor  # [Y, W] as the type of a query
    relation: Tensor  # [Y, W] as an edge that a message takes
    relation_bias: Tensor  # [L, Y, W] the same, whatever the query
    hidden: Tensor | None  # [Y, 2H] its part in a pair, as the query and as the edge type


class PairEmbeddings(NamedTuple):
    """[1 + P, W] each. Row 0 is zero, for an edge type that has nothing to do with the query."""

    message: Tensor
    affinity: Tensor  # what having the edge type says of an entity


def log_scaled(shares: Tensor) -> Tensor:
    """Shares from 0 to 1, on a scale that tells one in a thousand from none."""
    return (1000 * shares).log1p_() / 7


def normal(*shape: int, deviation: float = 1.0) -> nn.Parameter:
    return nn.Parameter(deviation * torch.randn(shape))


class RelationTables(nn.Module):
    def __init__(self, config: BridgeConfig, relations: tuple[str, ...]) -> None:
        super().__init__()
        assert config.hops, "the config is completed before a model is built"
        self.relations, types, width = relations, 2 * len(relations), config.width
        self.context = normal(types, width, deviation=0.1)
        self.query = normal(types if config.task == "link" else 1, width)
        self.relation = normal(types, width)
        self.relation_bias = normal(config.hops, types, width, deviation=0.3)

    @torch.no_grad()
    def take_rows(self, other: "RelationTables | None", zero_others: bool) -> None:
        """Copy the rows of the relations that another model has too."""
        rows = other.rows_of(self.relations) if other else np.full(2 * len(self.relations), -1)
        known = np.flatnonzero(rows >= 0)
        for name, table in self.named_parameters():
            if table.shape[-2] != len(rows):  # the relation task has one query
                table.copy_(getattr(other, name))
                continue
            if zero_others:
                table.zero_()
            if other:
                table[..., known, :] = getattr(other, name)[..., rows[known], :]

    def rows_of(self, relations: tuple[str, ...]) -> np.ndarray:
        """[Y]: each edge type's row, or -1."""
        own = {label: row for row, label in enumerate(self.relations)}
        rows = np.array([own.get(label, -1) for label in relations], int)
        return np.concatenate([rows, np.where(rows < 0, -1, rows + len(own))])

    def forward(self, relations: tuple[str, ...], dropout: float) -> list[Tensor]:
        """The four tables for a graph's relations. Those that are new, or dropped, get zeros."""
        tables = [self.context, self.query, self.relation, self.relation_bias]
        if relations == self.relations and not dropout:
            return list(tables)
        rows = self.rows_of(relations)
        kept = rows >= 0
        if dropout:
            kept &= np.tile(torch.rand(len(relations)).numpy() >= dropout, 2)
        mask, index = (torch.tensor(array, device=self.context.device) for array in (kept[:, None], rows.clip(0)))
        return [table.index_select(-2, index) * mask for table in tables]


class RelationEncoder(nn.Module):
    def __init__(self, config: BridgeConfig, relations: tuple[str, ...]) -> None:
        super().__init__()
        assert config.hops, "the config is completed before a model is built"
        self.config = config
        self.tables = RelationTables(config, relations) if relations else None
        if config.statistics:
            width, hidden = config.width, config.hidden
            self.sizes = [width, width, width, config.hops * width, 2 * hidden]
            self.of_type = nn.Sequential(
                nn.Linear(TYPE_FEATURES, hidden),
                nn.SiLU(),
                nn.Linear(hidden, hidden),
                nn.SiLU(),
                nn.Linear(hidden, sum(self.sizes)),
            )
            self.of_shares = nn.Linear(2 * PAIR_SHARES, hidden, bias=False)
            self.of_pair = nn.Sequential(nn.ReLU(inplace=True), nn.Linear(hidden, hidden), nn.ReLU(inplace=True))
            self.message, self.affinity = nn.Linear(hidden, width), nn.Linear(hidden, width)

    def embed_types(self, relations: tuple[str, ...], features: np.ndarray | None) -> TypeEmbeddings:
        """For a graph's relations. features: `Statistics.type_features`, if the model reads them."""
        if features is None:
            assert self.tables, "a model has tables, a network or both"
            return TypeEmbeddings(*self.tables(relations, 0), None)  # type: ignore[call-arg]
        scaled = torch.tensor(4 * features - 2, device=self.message.weight.device)
        context, query, relation, bias, hidden = self.of_type(scaled).split(self.sizes, dim=1)
        parts = [context, 3 * query, 3 * relation, bias.reshape(len(bias), -1, self.config.width).transpose(0, 1)]
        if self.tables:
            rows = self.tables(relations, self.config.table_dropout if self.training else 0)
            parts = [part + row for part, row in zip(parts, rows, strict=True)]
        context, query, relation, bias = (part.contiguous() for part in parts)
        return TypeEmbeddings(context, query, relation, bias, hidden)

    def embed_pairs(self, types: TypeEmbeddings, asked: np.ndarray, statistics: QueryStatistics) -> PairEmbeddings:
        assert types.hidden is not None
        as_query, as_edge = types.hidden.chunk(2, dim=1)
        shares = torch.tensor(statistics.shares, device=as_query.device)
        query, edge_type = statistics.pairs
        hidden = 3 * self.of_shares(torch.cat([shares.sqrt(), log_scaled(shares)], dim=1))
        hidden = self.of_pair(hidden.add_(take(as_query, asked[query])).add_(take(as_edge, edge_type)))
        message, affinity = (nn.functional.pad(layer(hidden), (0, 0, 1, 0)) for layer in (self.message, self.affinity))
        return PairEmbeddings(6 * message, affinity)
