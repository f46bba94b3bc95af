"""From an entity's counts to its token: a projection of each direction, and an MLP that fuses the two.

Shapes: n entities, R relations, d width.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import leaky_relu_

from pathe.kernels.bags import bag_sums
from pathe.kernels.digests import distinct_rows
from pathe.kernels.segments import take
from pathe.models.pathe.config import PathEConfig


class Mixture(nn.Module):
    """The article's `GCN`: softmax(Lin(tanh(Lin(counts)))) · features · weights. It passes no message.

    The softmax has a slot for each relation, and two more, the first of which has no features.
    """

    def __init__(self, num_relations: int, width: int) -> None:
        super().__init__()
        slots = num_relations + 2
        self.attention, self.attention2 = nn.Linear(num_relations, 3 * slots), nn.Linear(3 * slots, slots)
        self.features = nn.Parameter(torch.randn(slots - 1, width))
        self.weights = nn.Parameter(torch.randn(width, width))

    def forward(self, counts: csr_array) -> Tensor:
        """[n, d] from [n, R]."""
        counts, rows = distinct_rows(counts)
        hidden = bag_sums(counts, self.attention.weight.T).add_(self.attention.bias).tanh_()
        return take(self.attention2(hidden).softmax(1)[:, 1:] @ (self.features @ self.weights), rows)


class Projector(nn.Module):
    def __init__(self, config: PathEConfig, num_relations: int) -> None:
        super().__init__()
        width, direction = config.embedding_dim, Mixture if config.node_projector == "GCN" else nn.Linear
        self.log_counts, self.dropout = config.log_counts, nn.Dropout(config.count_dropout)
        self.incoming, self.outgoing = direction(num_relations, width), direction(num_relations, width)
        self.mlp1, self.mlp2 = nn.Linear(2 * width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, counts: csr_array) -> tuple[Tensor, np.ndarray]:
        """A table of tokens, and the row of each entity in it. counts: [n, 2R], outgoing first."""
        # Without dropout, entities with equal counts share a token.
        counts, rows = (counts, np.arange(counts.shape[0])) if self.dropout.p else distinct_rows(counts)
        values = counts.data.astype(np.float32)
        values = self.dropout(torch.from_numpy(np.log1p(values) if self.log_counts else values)).numpy()
        hidden = self._fuse(csr_array((values, counts.indices, counts.indptr), shape=counts.shape))
        return leaky_relu_(self.mlp2(leaky_relu_(hidden))), rows

    def _fuse(self, counts: csr_array) -> Tensor:
        incoming, outgoing, half = self.incoming, self.outgoing, counts.shape[1] // 2
        if isinstance(incoming, Mixture) or isinstance(outgoing, Mixture):
            return self.mlp1(torch.cat([incoming(counts[:, half:]), outgoing(counts[:, :half])], dim=1))
        # Nothing bends between linear projections and mlp1, so they are one table.
        from_incoming, from_outgoing = self.mlp1.weight.chunk(2, dim=1)
        table = torch.cat([(from_outgoing @ outgoing.weight).T, (from_incoming @ incoming.weight).T])
        return bag_sums(counts, table) + self.mlp1(torch.cat([incoming.bias, outgoing.bias]))
