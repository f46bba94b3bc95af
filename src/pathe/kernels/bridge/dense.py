"""The search in plain torch, with a state for every query and entity: what runs on a GPU, and the tests' oracle."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import pad, rms_norm

from pathe.kernels.bridge.layout import ABSENT, EPSILON, Edges, Limits, Pool, Prior, Queries, Shortlist, Weights
from pathe.kernels.segments import segment_sums


def _threshold(keys: Tensor, most: int) -> Tensor:
    """[Q, 1]: the (most + 1)th largest key of each row."""
    return pad(keys, (0, 1), value=-torch.inf).topk(min(most, keys.shape[1]) + 1).values[:, -1:]


def dense_bytes(graph: Edges, w: Weights) -> int:
    """About what the form below holds at once: eight floats for each number of each hop's states, and each edge."""
    return 32 * (w.focus.numel() * len(graph.row) + len(w.focus) * len(graph.target))


def find_shortlist_torch(
    graph: Edges, queries: Queries, limits: Limits, pool: Pool, prior: Prior, want_coarse: bool, w: Weights
) -> Shortlist:
    def tensor(array: np.ndarray) -> Tensor:
        return torch.tensor(array, dtype=torch.long if array.dtype.kind == "i" else None, device=w.start.device)

    (count, width), entities, types = w.start.shape, len(graph.row), len(w.types)
    sizes = np.diff(graph.bundle_start)
    source = tensor(np.repeat(np.arange(entities), np.diff(graph.bundle_start[graph.first_bundle])))
    kind, size, target = (
        tensor(np.repeat(graph.bundle_type, sizes)),
        tensor(np.repeat(graph.bundle_size, sizes)),
        tensor(graph.target),
    )
    back = (kind + types // 2) % types
    anchor, asked, answer = (tensor(array)[:, None] for array in queries[:3])
    hidden, own_row, own_popularity = (tensor(array) for array in queries[3:])
    ids = tensor(np.arange(entities))
    row = own_row[:, :1].where(ids == anchor, own_row[:, 1:].where(ids == answer, tensor(graph.row)))  # [Q, N]

    # [Q, edges]
    outward, inward = (source == anchor) & hidden[:, kind], (source == answer) & hidden[:, back]
    visible = ~(outward & (target == answer) | inward & (target == anchor))
    size = size - (outward | inward).long()

    def advance(
        hop: int, state: Tensor, walked: Tensor, sender: Tensor, by: Tensor, to: Tensor
    ) -> tuple[Tensor, Tensor]:
        every = tensor(np.arange(types))
        own = torch.stack([every == asked, every == (asked + types // 2) % types], dim=2).to(state.dtype)
        weight = (w.types * w.focus[:, hop, None]) @ w.mix[hop] + w.offset[hop] + own @ w.asked[hop]
        query, edge = walked.nonzero(as_tuple=True)
        sent = (state * w.send[row])[query, sender[edge]] * weight[query, by[edge]]
        slot = query * entities + to[edge]
        message = segment_sums(sent, slot, count * entities).view_as(state)
        got = slot.bincount(minlength=count * entities).view(count, entities) > 0
        normal = rms_norm(message @ w.linear[hop] + w.bias[hop], [width], eps=EPSILON)
        return state + got[..., None] * (normal * w.gain[hop] + w.shift[hop]).relu(), got

    reached = ids == anchor
    state = reached[..., None] * w.start[:, None]
    for hop in range(limits.hops - 1):
        strength = (state * w.send[row]).detach().square().sum(2).where(reached, -torch.inf)
        sends = strength > _threshold(strength, limits.senders)
        pushed = visible & sends[:, source] & (size * sends.sum(1, keepdim=True) <= limits.fanout)
        state, got = advance(hop, state, pushed, source, kind, target)
        reached = reached | got

    with torch.no_grad():
        popular = csr_array((pool.popularity, pool.popular_row, pool.popular_start), shape=(types, len(prior.context)))
        popularity = tensor(popular[queries.type].toarray()).gather(1, row)
        popularity = own_popularity[:, :1].where((ids == anchor) & (answer != ABSENT), popularity)
        popularity = own_popularity[:, 1:].where(ids == answer, popularity)
        coarse = (prior.taste[:, None] * prior.context[row] + prior.probe[:, None] * state).sum(2)
        coarse += prior.slope[:, None] * popularity + prior.step[:, None] * (popularity > 0)
        log_weight = coarse.new_full([entities], -torch.inf).index_put((tensor(pool.sample),), tensor(pool.log_weight))
        log_weight = tensor(pool.allowed).log().where(reached, log_weight)
        stated, edge = ((source == anchor) & (kind == asked)).nonzero(as_tuple=True)
        log_weight[stated, target[edge]] = -torch.inf
        log_weight[ids == answer] = -torch.inf
        plain = pool.sharpness * (coarse + log_weight)
        keys = plain + tensor(pool.noise)[(ids + tensor(pool.shift)[:, None]) % len(pool.noise)]
        threshold = _threshold(keys, limits.places)
        best = pad(keys, (0, limits.places), value=-torch.inf).topk(limits.places)
        entity = torch.cat([answer, best.indices.where(best.values > threshold, ABSENT)], dim=1)
        boost = (log_weight - (plain - threshold).clamp(max=0)).where(ids != answer, 0)
        listed = (ids.new_zeros(count, entities + 1).scatter(1, entity + 1, 1) > 0)[:, 1:]

    pulled = visible & listed[:, source] & reached[:, target] & (size <= limits.fanin)
    late, _ = advance(limits.hops - 1, state, pulled, target, back, source)

    def placed(values: Tensor) -> Tensor:
        picked = values[tensor(np.arange(count))[:, None], entity]
        return picked.where((entity != ABSENT).view(*entity.shape, *[1] * (values.dim() - 2)), 0)

    coarse = coarse.where(log_weight > -torch.inf, 0)[:, : entities if want_coarse else 0]
    row, popularity, boost, early, late = map(placed, (row, popularity, boost, state, late))
    return Shortlist(entity.int(), row.int(), popularity, boost, early, late, coarse)
