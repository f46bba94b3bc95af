"""From an entity's views to its embedding. Each takes [S, d] views and the [E + 1] first view of each entity.

Shapes: E entities, S views, d width, U units.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from pathe.kernels.bags import bag_sums
from pathe.kernels.segments import padded, take
from pathe.models.pathe.config import PathEConfig
from pathe.models.pathe.layers import INIT_STD, ByLength, attend_from, plain_rows, read_all, read_at, transformer_layers

_EPSILON = 1e-7


class Average(nn.Module):
    def __init__(self, config: PathEConfig) -> None:
        super().__init__()

    def forward(self, views: Tensor, groups: np.ndarray) -> Tensor:
        sizes = np.diff(groups)
        return bag_sums(csr_array(((1 / sizes).astype(np.float32).repeat(sizes), np.arange(len(views)), groups)), views)


class Summary(nn.Module):
    """A Transformer in which a learned token attends to the views and itself, and they only to one another."""

    def __init__(self, config: PathEConfig) -> None:
        super().__init__()
        width = config.embedding_dim
        self.token = nn.Parameter(INIT_STD * torch.randn(width))
        self.layers = transformer_layers(config.num_agg_layers, width, config.num_agg_heads, width, config.dropout)
        for layer in self.layers[1:]:
            layer.load_state_dict(self.layers[0].state_dict())

    def forward(self, views: Tensor, groups: np.ndarray) -> Tensor:
        count = len(groups) - 1
        summaries, starts = self.token.expand(count, -1), groups + np.arange(count + 1)
        order = np.insert(np.arange(len(views)), groups[1:], len(views) + np.arange(count))
        for layer in self.layers:
            summaries = read_at(layer, summaries, *plain_rows(torch.cat([views, summaries]), starts, order))
            if layer is not self.layers[-1]:
                batches = ByLength(groups)
                views = take(read_all(layer, batches, take(views, batches.order)), batches.places)
        return summaries


class SingleQuery(nn.Module):
    """Attention from a learned token to the views."""

    def __init__(self, config: PathEConfig) -> None:
        super().__init__()
        self.token = nn.Parameter(INIT_STD * torch.randn(config.embedding_dim))
        self.attention = nn.MultiheadAttention(config.embedding_dim, config.num_agg_heads)

    def forward(self, views: Tensor, groups: np.ndarray) -> Tensor:
        tokens = self.token.expand(len(groups) - 1, -1)
        return attend_from(self.attention, tokens, *plain_rows(views, groups, np.arange(len(views))))


class Recurrent(nn.Module):
    """The sum of both directions of an LSTM at the last view."""

    def __init__(self, config: PathEConfig) -> None:
        super().__init__()
        width = config.embedding_dim
        self.lstm = nn.LSTM(width, width, config.num_agg_layers, batch_first=True, bidirectional=True)

    def forward(self, views: Tensor, groups: np.ndarray) -> Tensor:
        batches = ByLength(groups)
        states = torch.cat([self.lstm(part)[0].flatten(0, 1) for part in batches.split(take(views, batches.order))])
        return take(states, batches.places[groups[1:] - 1]).unflatten(1, (2, -1)).sum(1)


class Learnable(nn.Module):
    """Learnable aggregation functions: for each feature and unit, (T₁ + T₂) / (T₃ + T₄) with T = w·(Σ_views zᵃ)ᵇ.

    z is the feature, clamped into (0, 1), in T₁ and T₃, and one less the feature in T₂ and T₄.
    """

    def __init__(self, config: PathEConfig) -> None:
        super().__init__()
        # An exponent below zero would never train, and weights of unlike signs would let a denominator reach zero.
        self.inner, self.outer, self.weights = (nn.Parameter(0.5 + torch.rand(4, config.laf_units)) for _ in range(3))
        self.weights.data[1] *= -1
        self.output = nn.Linear(config.embedding_dim * config.laf_units, config.embedding_dim)

    def forward(self, views: Tensor, groups: np.ndarray) -> Tensor:
        features = views.clamp(_EPSILON, 1 - _EPSILON)
        logs = torch.stack([features, 1 - features], dim=2).log().repeat(1, 1, 2)
        powers = (logs[..., None] * self.inner.relu()).exp()  # [S, d, 4, U]
        sums = padded(powers.flatten(1), groups)[0].sum(1).unflatten(1, powers.shape[1:])
        terms = self.weights * (sums.clamp(min=_EPSILON).log() * self.outer.relu()).exp()
        above, below = terms.unflatten(2, (2, 2)).sum(3).unbind(2)
        return self.output((above / below.abs().clamp(min=_EPSILON).copysign(below.detach())).flatten(1))


AGGREGATORS = {
    "transformer": Summary,
    "avg": Average,
    "single_query": SingleQuery,
    "recurrent": Recurrent,
    "laf": Learnable,
}
