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
    def __init__(self, network: Network, embedded: Embedded, rows: np.ndarray | None = None) -> None:
        """rows: each entity's row of `embedded`, if they share rows. Those that do then tie exactly."""
        self.network, self.vectors, self.views = network, embedded.vectors, embedded.views
        self.groups = np.concatenate([[0], np.cumsum(embedded.sizes)])
        self.rows = np.arange(len(self.vectors)) if rows is None else rows
        from_head, from_relation, from_tail = network.link_hidden.weight.chunk(3, dim=1)
        self.maps = from_head, from_tail

        def term(weight: Tensor) -> Tensor:
            return self.vectors @ weight.T if rows is None else take(self.vectors @ weight.T, rows)

        as_head = term(from_head)
        self.relations = linear(network.link_relations, from_relation, network.link_hidden.bias)
        self.terms = as_head, term(from_tail)

    def embeddings(self, entities: np.ndarray) -> Tensor:
        return take(self.vectors, self.rows[entities])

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
            return self._in_tiles(end, queries, self.rows[anchors], rivals, chosen)
        candidates = rivals.terms[1 - end] if chosen is None else take(rivals.terms[1 - end], chosen)
        output = self.network.link_output
        return pair_scores(queries, candidates, output.weight[0]).add_(output.bias)

    def _views_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As spans: where the views of each row of `vectors` begin, and their rows of `views`."""
        firsts, stops = self.groups[rows], self.groups[rows + 1]
        return np.concatenate([[0], np.cumsum(stops - firsts)]), spans(firsts, stops)[1]

    def _updates(self, *ends: np.ndarray) -> list[Tensor]:
        """What the context heads, if any, add to the head and to the tail of each pair."""
        updates = []
        for end, attention in enumerate(self.network.context):
            views = plain_rows(self.views, *self._views_of(self.rows[ends[1 - end]]))
            updates.append(attend_from(attention, self.embeddings(ends[end]), *views))
        return updates

    def _tiles(self, rows: np.ndarray) -> list[tuple[Tensor, Tensor, Tensor]]:
        """A few of the rows at a time: their [n, d] embeddings, their [n, P, d] views, and the mask of those."""
        starts, view_rows = self._views_of(rows)
        size = math.isqrt(_CELLS_AT_ONCE // self.vectors.shape[1])
        parts = take(self.vectors, rows), *padded(take(self.views, view_rows), starts)
        return list(zip(*(part.split(size) for part in parts), strict=True))

    def _in_tiles(
        self, end: int, queries: Tensor, rows: np.ndarray, rivals: "Heads", chosen: np.ndarray | None
    ) -> Tensor:
        context, output, maps = self.network.context, self.network.link_output, self.maps

        def score(terms: Tensor, anchor_tile: tuple[Tensor, ...], candidate_tile: tuple[Tensor, ...]) -> Tensor:
            (anchors, *anchor_views), (candidates, *candidate_views) = anchor_tile, candidate_tile
            hidden = _cross_attention(context[1 - end], maps[1 - end], candidates, *anchor_views)
            hidden = hidden + _cross_attention(context[end], maps[end], anchors, *candidate_views).transpose(0, 1)
            return output(hidden.add_(terms[:, None]).add_(candidates @ maps[1 - end].T).relu_())[..., 0]

        def tile(*arguments: Any) -> Tensor:
            # Training computes a tile again for its gradient, so that it never holds the whole hidden layer.
            return checkpoint(score, *arguments, use_reentrant=False) if queries.requires_grad else score(*arguments)

        distinct, columns = np.unique(rivals.rows if chosen is None else rivals.rows[chosen], return_inverse=True)
        anchor_tiles, candidate_tiles = self._tiles(rows), rivals._tiles(distinct)
        strips = []
        for terms, anchor_tile in zip(queries.split(len(anchor_tiles[0][0])), anchor_tiles, strict=True):
            strips.append(torch.cat([tile(terms, anchor_tile, candidates) for candidates in candidate_tiles], dim=1))
        scores = torch.cat(strips)
        return scores.index_select(1, torch.tensor(columns, device=scores.device))


def _cross_attention(attention: Any, to_hidden: Tensor, query_states: Tensor, views: Tensor, mask: Tensor) -> Tensor:
    """[m, n, d]: `to_hidden` of the attention from each of [n, d] states to each of [m, P, d] sets of views."""
    split = attention.num_heads, attention.head_dim
    inputs = zip(
        (query_states, views, views), attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True
    )
    queries, keys, values = (linear(*arguments).unflatten(-1, split) for arguments in inputs)
    logits = torch.einsum("nhs,mphs->mphn", queries / attention.head_dim**0.5, keys)
    weights = logits.masked_fill(~mask[..., None, None], -torch.inf).softmax(1)
    values = torch.einsum("mphs,dhs->mphd", values, (to_hidden @ attention.out_proj.weight).unflatten(1, split))
    return torch.baddbmm(to_hidden @ attention.out_proj.bias, weights.flatten(1, 2).mT, values.flatten(1, 2))
