"""The bridge model's weights and formulas.

An entity is known by its relational context alone. A state starts at the query's anchor and spreads along edges for
L - 1 hops, from the strongest entities only (kernels/bridge). A cheap score a then picks a shortlist, whose members
take the last hop and get the full score s.

Shapes: C context rows, Y edge types, Q queries, K shortlist places, L hops, W width, H hidden units.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from pathe.kernels.bags import bag_sums
from pathe.kernels.bridge.driver import Task, find_shortlist
from pathe.kernels.bridge.layout import Edges, Limits, Pool, Prior, Queries, Shortlist, Weights
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.contexts import log_counts


class Tables(NamedTuple):
    """[C, W] each: what the network makes of each context row."""

    context: Tensor
    send: Tensor


class Scored(NamedTuple):
    shortlist: Shortlist
    coarse: Tensor  # [Q, K] a
    full: Tensor  # [Q, K] s


def _normal(*shape: int, deviation: float = 1.0) -> nn.Parameter:
    return nn.Parameter(deviation * torch.randn(shape))


def _zeroed(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class Spread(nn.Module):
    """The contexts and the hops, which links and relations share. `questions` is how many kinds of query there are."""

    def __init__(self, config: BridgeConfig, types: int, questions: int) -> None:
        super().__init__()
        width, hops = config.width, config.hops
        assert hops and config.senders, "the config is completed before a model is built"
        self.limits = Limits(hops, config.senders, config.fanout, config.fanin, config.shortlist)
        self.dropout = config.dropout

        self.counted = _normal(types, width, deviation=0.1)
        self.by_degree = nn.Linear(1, width)
        self.context = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
        self.send = _zeroed(nn.Linear(width, width))
        self.damping = nn.Parameter(0.7 * torch.rand(1, width))

        self.asked = _normal(questions, width)
        self.start = nn.Linear(2 * width, width)
        self.focus = nn.Linear(2 * width, hops * width)
        self.types = _normal(types, width)
        self.mix = _normal(hops, width, width, deviation=0.05)
        self.offset = _normal(hops, types, width, deviation=0.3)
        self.own_type = _normal(hops, 2, width, deviation=0.5)
        self.linear = _normal(hops, width, width, deviation=(3 * width) ** -0.5)
        self.bias = _normal(hops, width, deviation=(3 * width) ** -0.5)
        self.gain = nn.Parameter(torch.ones(hops, width))
        self.shift = nn.Parameter(torch.zeros(hops, width))

    def logs(self, counts: csr_array) -> csr_array:
        logs = log_counts(counts)
        if self.training and self.dropout:
            logs.data *= (torch.rand(len(logs.data)).numpy() > self.dropout) / np.float32(1 - self.dropout)
        return logs

    def tables(self, counts: csr_array) -> Tables:
        """Embed [C, Y] rows of counts. The send gate falls with the degree, by a learned power for each channel."""
        log_degree = torch.tensor(np.log1p(counts.sum(axis=1), dtype=np.float32), device=self.gain.device)[:, None]
        context = self.context(bag_sums(self.logs(counts), self.counted) + self.by_degree(0.3 * log_degree))
        send = self.send(context).addmm_(log_degree, -self.damping).sigmoid()
        return Tables(context, send)

    def ask(self, tables: Tables, queries: Queries) -> tuple[Tensor, Tensor]:
        """The [Q, W] queries, and [Q, 2W] the same with their anchors' contexts."""
        types, anchors = (torch.tensor(a, device=self.gain.device) for a in (queries.type, queries.own_row[:, 0]))
        asked = self.asked.index_select(0, types)
        return asked, torch.cat([asked, tables.context.index_select(0, anchors)], dim=1)

    def weights(self, tables: Tables, query: Tensor) -> Weights:
        # The factors make up for the send gate, which starts at a quarter or so.
        return Weights(
            start=4 * self.start(query),
            focus=self.focus(query).view(len(query), self.limits.hops, -1),
            types=self.types,
            mix=self.mix,
            offset=self.offset,
            asked=self.own_type,
            send=tables.send,
            linear=2 * self.linear,
            bias=self.bias,
            gain=self.gain,
            shift=self.shift,
        )


class Network(Spread):
    """For links."""

    def __init__(self, config: BridgeConfig, types: int) -> None:
        super().__init__(config, types, types)
        width, hidden = config.width, config.hidden
        self.prior = nn.Sequential(nn.Linear(2 * width, hidden), nn.ReLU(), _zeroed(nn.Linear(hidden, width + 2)))
        self.probe = _zeroed(nn.Linear(width, width))
        self.from_candidate = nn.Linear(2 * width + 1, hidden, bias=False)
        self.from_query = nn.Linear(2 * width, hidden)
        self.out = _normal(hidden, deviation=(3 * hidden) ** -0.5)

    def prepare(self, tables: Tables, queries: Queries) -> tuple[Tensor, Prior, Weights]:
        """The [Q, 2W] queries with their anchors' contexts, and the arguments of the search."""
        asked, query = self.ask(tables, queries)
        wishes = self.prior(query)
        prior = Prior(tables.context, wishes[:, 2:], self.probe(asked), 1 + wishes[:, 0], wishes[:, 1])
        return query, prior, self.weights(tables, query)

    def forward(
        self, tables: Tables, graph: Edges, queries: Queries, pool: Pool, places: int, want_coarse: bool = False
    ) -> Scored:
        query, prior, weights = self.prepare(tables, queries)
        found = find_shortlist(
            Task(graph, queries, self.limits._replace(places=places), pool, prior, want_coarse), weights
        )
        context = tables.context.index_select(0, found.row.view(-1)).view_as(found.late)
        popularity = found.popularity
        base = _dot(context, prior.taste) + prior.slope[:, None] * popularity + prior.step[:, None] * (popularity > 0)
        candidate = torch.cat([found.late, context, popularity[..., None]], dim=2)
        hidden = self.from_candidate(candidate).add_(self.from_query(query)[:, None]).relu_()
        return Scored(found, base + _dot(found.early, prior.probe), base + _dot(hidden, self.out[None]))


def _dot(rows: Tensor, vectors: Tensor) -> Tensor:
    """[Q, K, W] · [Q, W]. A matrix product could round equal rows differently, which would break ties."""
    return (rows * vectors[:, None]).sum(2)
