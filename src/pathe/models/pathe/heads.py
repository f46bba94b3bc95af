"""The link head and the relation head, bound to a set of embedded entities.

The link head's hidden layer is a sum of three terms, of the head, the relation and the tail, so each is computed once.
Context heads add two terms that belong to the pair: what each entity reads from the other's views.

Shapes: Q queries, C candidates, R relations, P the most views, H heads, d width. An end is 0 (head) or 1 (tail).
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear
from torch.utils.checkpoint import checkpoint

from pathe.graph.graph import spans
from pathe.kernels.pathe.pairs import pair_scores
from pathe.kernels.segments import padded, take
from pathe.models.pathe.layers import attend_from, plain_rows
from pathe.models.pathe.network import Embedded, Network

_CELLS_AT_ONCE = 1 << 21
"""Of the [Q, C, d] hidden layer, which only context heads need."""


class Heads:
    def __init__(self, network: Network, embedded: Embedded, kinds: np.ndarray | None = None) -> None:
        """kinds: each entity's row of `embedded`, if they share rows. Those that do then tie exactly."""
        self.network, self.vectors, self.views = network, embedded.vectors, embedded.views
        self.groups = np.concatenate([[0], np.cumsum(embedded.sizes)])
        self.kinds = np.arange(len(self.vectors)) if kinds is None else kinds
        from_head, from_relation, from_tail = network.link_hidden.weight.chunk(3, dim=1)
        self.maps = from_head, from_tail

        def term(weight: Tensor) -> Tensor:
            return self.vectors @ weight.T if kinds is None else take(self.vectors @ weight.T, kinds)

        as_head = term(from_head)
        self.relations = linear(network.link_relations, from_relation, network.link_hidden.bias)
        self.terms = as_head, term(from_tail)

    def embeddings(self, entities: np.ndarray) -> Tensor:
        return take(self.vectors, self.kinds[entities])

    def relation_logits(self, heads: np.ndarray, tails: np.ndarray) -> Tensor:
        """[n, R] for n pairs."""
        ends = [self.embeddings(heads), self.embeddings(tails)]
        for end, update in enumerate(self._updates(heads, tails)):
            ends[end] = ends[end] + update
        return self.network.relation_head(torch.cat(ends, dim=1))

    def link_scores(self, heads: np.ndarray, relations: np.ndarray, tails: np.ndarray) -> Tensor:
        """[n] for n triples."""
        hidden = take(self.terms[0], heads) + take(self.relations, relations) + take(self.terms[1], tails)
        for end, update in enumerate(self._updates(heads, tails)):
            hidden = hidden + update @ self.maps[end].T
        return self.network.link_output(hidden.relu())[:, 0]

    def against(
        self, end: int, anchors: np.ndarray, relations: np.ndarray, rivals: "Heads", chosen: np.ndarray | None = None
    ) -> Tensor:
        """[Q, C] link scores: the anchors at `end`, and the `chosen` entities of `rivals`, or all, at the other."""
        queries = take(self.terms[end], anchors) + take(self.relations, relations)
        if self.network.context:
            return self._in_tiles(end, queries, self.kinds[anchors], rivals, chosen)
        candidates = rivals.terms[1 - end] if chosen is None else take(rivals.terms[1 - end], chosen)
        output = self.network.link_output
        return pair_scores(queries, candidates, output.weight[0]).add_(output.bias)

    def _views_of(self, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As spans: where the views of each kind begin, and their rows."""
        firsts, stops = self.groups[kinds], self.groups[kinds + 1]
        return np.concatenate([[0], np.cumsum(stops - firsts)]), spans(firsts, stops)[1]

    def _updates(self, *ends: np.ndarray) -> list[Tensor]:
        """What the context heads, if any, add to the head and to the tail of each pair."""
        updates = []
        for end, attention in enumerate(self.network.context):
            views = plain_rows(self.views, *self._views_of(self.kinds[ends[1 - end]]))
            updates.append(attend_from(attention, self.embeddings(ends[end]), *views))
        return updates

    def _tiles(self, kinds: np.ndarray) -> list[tuple[Tensor, Tensor, Tensor]]:
        """A few of the kinds at a time: their [n, d] embeddings, their [n, P, d] views, and which views are real."""
        starts, rows = self._views_of(kinds)
        size = math.isqrt(_CELLS_AT_ONCE // self.vectors.shape[1])
        parts = take(self.vectors, kinds), *padded(take(self.views, rows), starts)
        return list(zip(*(part.split(size) for part in parts), strict=True))

    def _in_tiles(
        self, end: int, queries: Tensor, kinds: np.ndarray, rivals: "Heads", chosen: np.ndarray | None
    ) -> Tensor:
        context, output, maps = self.network.context, self.network.link_output, self.maps

        def score(terms: Tensor, asking: tuple[Tensor, ...], answering: tuple[Tensor, ...]) -> Tensor:
            hidden = _read(context[1 - end], maps[1 - end], answering[0], *asking[1:])
            hidden = hidden + _read(context[end], maps[end], asking[0], *answering[1:]).transpose(0, 1)
            return output(hidden.add_(terms[:, None]).add_(answering[0] @ maps[1 - end].T).relu_())[..., 0]

        def tile(*arguments: Any) -> Tensor:
            # Training computes a tile again for its gradient, so that it never holds the whole hidden layer.
            return checkpoint(score, *arguments, use_reentrant=False) if queries.requires_grad else score(*arguments)

        distinct, columns = np.unique(rivals.kinds if chosen is None else rivals.kinds[chosen], return_inverse=True)
        asking, answering = self._tiles(kinds), rivals._tiles(distinct)
        lines = zip(queries.split(len(asking[0][0])), asking, strict=True)
        scores = torch.cat([torch.cat([tile(*line, column) for column in answering], dim=1) for line in lines])
        return scores.index_select(1, torch.tensor(columns, device=scores.device))


def _read(attention: Any, to_hidden: Tensor, readers: Tensor, views: Tensor, real: Tensor) -> Tensor:
    """[m, n, d]: `to_hidden` of the attention from each of [n, d] readers to each of [m, P, d] sets of views."""
    split = attention.num_heads, attention.head_dim
    inputs = zip(
        (readers, views, views), attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True
    )
    queries, keys, values = (linear(*arguments).unflatten(-1, split) for arguments in inputs)
    logits = torch.einsum("nhs,mphs->mphn", queries / attention.head_dim**0.5, keys)
    shares = logits.masked_fill(~real[..., None, None], -torch.inf).softmax(1)
    values = torch.einsum("mphs,dhs->mphd", values, (to_hidden @ attention.out_proj.weight).unflatten(1, split))
    return torch.baddbmm(to_hidden @ attention.out_proj.bias, shares.flatten(1, 2).mT, values.flatten(1, 2))
