"""Propagation: from the anchor's boundary state to the states of a shortlist, as in NBFNet and A*Net.

`propagate` is the definition, in plain torch. It runs on a GPU, and the tests hold the compiled search of
`kernels/bridge`, which runs on the CPU, to its values and gradients.

Shapes: Q queries, N entities, B bundles, E edges, Y edge types, K shortlist places, L hops, W width.
"""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import pad, rms_norm

from pathe.kernels.bridge import driver
from pathe.kernels.bridge.layout import ABSENT, EPSILON, Coarse, Queries, Search, Shortlist, Weights
from pathe.kernels.segments import owners, segment_sums


def find_shortlist(search: Search, weights: Weights) -> Shortlist:
    """`propagate`, by the back end that suits the device."""
    device = weights.boundary.device
    if device.type == "cpu":
        return driver.find_shortlist(search, weights)
    # Eight floats for each number of each hop's states, and for each edge.
    needed = 32 * (
        weights.query_gate.numel() * len(search.graph.row) + len(weights.boundary) * len(search.graph.target)
    )
    if needed <= spare_bytes(device):
        return propagate(search, weights)
    return Shortlist(*(tensor.to(device) for tensor in driver.find_shortlist(*on_cpu(search, weights))))


def on_cpu(search: Search, weights: Weights) -> tuple[Search, Weights]:
    coarse = Coarse(*(tensor.cpu() for tensor in search.coarse))
    return search._replace(coarse=coarse), Weights(*(tensor.cpu() for tensor in weights))


def spare_bytes(device: torch.device) -> int:
    return torch.cuda.get_device_properties(device).total_memory // 2


def propagate(search: Search, w: Weights) -> Shortlist:
    view, limits = _View(search, w.boundary.device), search.limits
    gate = w.gate[view.row]
    reached = view.is_anchor
    state = reached[..., None] * w.boundary[:, None]
    for hop in range(limits.hops - 1):
        sent, weight = state * gate, edge_weights(w, view.queries, hop)
        bundles = _chosen_bundles(search, w, view, hop, sent, weight, reached)
        pushed = view.visible & bundles[:, view.bundle]
        message, got = aggregate(sent, weight, pushed, view.source, view.type, view.target)
        state, reached = state + got[..., None] * update(w, hop, message), reached | got

    entity, popularity, log_weight, coarse = _shortlist(search, view, state, reached)
    is_listed = (entity.new_zeros(len(entity), len(view.ids) + 1).scatter(1, entity + 1, 1) > 0)[:, 1:]
    small = (view.size <= limits.fanin)[:, view.bundle]
    pulled = view.visible & small & is_listed[:, view.source] & reached[:, view.target]
    weight = edge_weights(w, view.queries, limits.hops - 1)
    message, got = aggregate(state * gate, weight, pulled, view.target, view.back[view.type], view.source)
    final_state = state + got[..., None] * update(w, limits.hops - 1, message)

    def placed(values: Tensor) -> Tensor:
        picked = values[view.every, entity]
        return picked.where((entity != ABSENT).view(*entity.shape, *[1] * (values.dim() - 2)), 0)

    row, popularity, log_weight, state, final_state = map(
        placed, (view.row, popularity, log_weight, state, final_state)
    )
    coarse = coarse if search.keep_coarse else coarse[:, :0]
    return Shortlist(entity.int(), row.int(), popularity, log_weight, state, final_state, coarse)


def edge_weights(w: Weights, queries: Any, hop: int) -> Tensor:
    """[Q, Y, W]: what a message is multiplied by, as in DistMult, for each edge type of `Queries` in tensors."""
    types = len(w.relation)
    every, asked = torch.arange(types, device=w.relation.device), queries.type[:, None]
    is_asked = torch.stack([every == asked, every == (asked + types // 2) % types], dim=2).to(w.relation.dtype)
    relation = w.relation * w.query_gate[:, hop, None] + w.pair[queries.pair_row]
    return relation @ w.relation_proj[hop] + w.relation_bias[hop] + is_asked @ w.query_bias[hop]


def aggregate(
    sent: Tensor, weight: Tensor, walked: Tensor, sender: Tensor, edge_type: Tensor, receiver: Tensor
) -> tuple[Tensor, Tensor]:
    """The [Q, N, W] sums of messages over the [Q, E] edges walked, and [Q, N] who got any."""
    count, entities, _ = sent.shape
    query, edge = walked.nonzero(as_tuple=True)
    messages = sent[query, sender[edge]] * weight[query, edge_type[edge]]
    slot = query * entities + receiver[edge]
    got = slot.bincount(minlength=count * entities).view(count, entities) > 0
    return segment_sums(messages, slot, count * entities).view_as(sent), got


def update(w: Weights, hop: int, message: Tensor) -> Tensor:
    """What a sum of messages adds to a state."""
    normalised = rms_norm(message @ w.linear[hop] + w.bias[hop], message.shape[-1:], eps=EPSILON)
    return (normalised * w.norm_weight[hop] + w.norm_bias[hop]).relu()


class _View:
    """The graph as each query sees it, in tensors."""

    def __init__(self, search: Search, device: torch.device) -> None:
        self.device, graph = device, search.graph
        q: Any = Queries._make(map(self.tensor, search.queries))
        self.queries = q
        count, types = search.queries.hidden.shape
        self.ids, self.every = self.tensor(np.arange(len(graph.row))), self.tensor(np.arange(count))[:, None]
        self.back = self.tensor((np.arange(types) + types // 2) % types)
        anchor, answer, cold = q.anchor[:, None], q.answer[:, None], q.cold[:, None]
        self.is_anchor, self.is_answer = self.ids == anchor, self.ids == answer  # [Q, N]
        self.row = self.own(q.own_row, self.tensor(graph.row))  # [Q, N]

        self.owner, self.bundle_type = self.tensor(owners(graph.first_bundle)), self.tensor(graph.bundle_type)  # [B]
        outward = (self.owner == anchor) & q.hidden[:, self.bundle_type]  # [Q, B]
        inward = (self.owner == answer) & q.hidden[:, self.back[self.bundle_type]]
        is_cold = (self.owner == cold) & q.cold_types[:, self.bundle_type]
        self.size = (self.tensor(graph.bundle_size) - (outward | inward).long()) * ~is_cold

        self.bundle, self.target = self.tensor(owners(graph.bundle_start)), self.tensor(graph.target)  # [E]
        self.source, self.type = self.owner[self.bundle], self.bundle_type[self.bundle]
        hidden = outward[:, self.bundle] & (self.target == answer) | inward[:, self.bundle] & (self.target == anchor)
        hidden = hidden | is_cold[:, self.bundle] | (self.target == cold) & q.cold_types[:, self.back[self.type]]
        self.visible = ~hidden  # [Q, E]

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, dtype=torch.long if array.dtype.kind == "i" else None, device=self.device)

    def own(self, at_ends: Tensor, elsewhere: Tensor) -> Tensor:
        """[Q, N], with the [Q, 2] values at each query's anchor and answer."""
        return at_ends[:, :1].where(self.is_anchor, at_ends[:, 1:].where(self.is_answer, elsewhere))


def _threshold(keys: Tensor, most: int) -> Tensor:
    """[Q, 1]: the (most + 1)th largest key of each row."""
    return pad(keys, (0, 1), value=-torch.inf).topk(min(most, keys.shape[1]) + 1).values[:, -1:]


@torch.no_grad()
def _chosen_bundles(
    search: Search, w: Weights, view: _View, hop: int, sent: Tensor, weight: Tensor, reached: Tensor
) -> Tensor:
    """bool [Q, B]: the strongest senders' bundles that are within their share, and the worthiest of the others."""
    limits = search.limits
    strength = sent.square().sum(2).where(reached, -torch.inf)
    sends = strength > _threshold(strength, limits.senders)
    offered = sends[:, view.owner]
    within_share = view.size * sends.sum(1, keepdim=True) <= limits.fanout

    query, bundle = (offered & ~within_share & (view.size <= limits.hub_edges)).nonzero(as_tuple=True)
    gain = update(w, hop, sent[query, view.owner[bundle]] * weight[query, view.bundle_type[bundle]])
    worth = sent.new_full(offered.shape, -torch.inf)
    worth[query, bundle] = (gain * search.coarse.state_weight[query]).sum(1)
    ordered, order = worth.sort(dim=1, descending=True)
    left_out = ordered.where(view.size.gather(1, order).cumsum(1) > limits.hub_edges, -torch.inf)
    bar = pad(left_out, (0, 1), value=limits.least_worth).amax(1, keepdim=True)
    return offered & within_share | (worth > bar)


@torch.no_grad()
def _shortlist(search: Search, view: _View, state: Tensor, reached: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The [Q, K] entities; and [Q, N] each entity's popularity, its weight on the list, and its coarse score."""
    pool, terms, places, q = search.pool, search.coarse, search.limits.places, view.queries
    shape = len(view.back), len(terms.context)
    popular = csr_array((pool.popularity, pool.popular_row, pool.popular_start), shape=shape)
    popularity = view.tensor(popular[search.queries.type].toarray()).gather(1, view.row)
    popularity = view.own(q.own_popularity, popularity).where(q.answer[:, None] != ABSENT, popularity)
    coarse = (terms.context_weight[:, None] * terms.context[view.row] + terms.state_weight[:, None] * state).sum(2)
    coarse += terms.popularity_weight[:, None] * popularity + terms.popularity_step[:, None] * (popularity > 0)
    if terms.affinity.shape[1]:
        coarse += terms.affinity.gather(1, view.row)

    log_weight = coarse.new_full([len(view.ids)], -torch.inf)
    log_weight = log_weight.index_put((view.tensor(pool.sample),), view.tensor(pool.log_weight))
    log_weight = view.tensor(pool.allowed).log().where(reached, log_weight)
    stated, edge = ((view.source == q.anchor[:, None]) & (view.type == q.type[:, None])).nonzero(as_tuple=True)
    log_weight[stated, view.target[edge]] = -torch.inf
    log_weight[view.is_answer] = -torch.inf

    plain = pool.sharpness * (coarse + log_weight)
    keys = plain + view.tensor(pool.noise)[(view.ids + view.tensor(pool.shift)[:, None]) % len(pool.noise)]
    cutoff = _threshold(keys, places)
    best = pad(keys, (0, places), value=-torch.inf).topk(places)
    entity = torch.cat([q.answer[:, None], best.indices.where(best.values > cutoff, ABSENT)], dim=1)
    on_list = (log_weight - (plain - cutoff).clamp(max=0)).where(~view.is_answer, 0)
    return entity, popularity, on_list, coarse.where(log_weight > -torch.inf, 0)
