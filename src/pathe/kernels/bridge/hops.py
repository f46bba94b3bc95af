"""The arithmetic of one query's hops over listed edges, forward and backward. For query type q, in hop l:

w(r) = (relation[r] ⊙ query_gate + pair[q, r]) · relation_proj + relation_bias[r] + query_bias · ([r = q], [r = q⁻¹])
m_t = Σ over edges (s, r, t) of x_s ⊙ gate[s] ⊙ w(r)
x_t += relu(norm_weight ⊙ rms_norm(m_t · linear + bias) + norm_bias), for every t that got a message
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from torch.backends.cpu import get_cpu_capability

from pathe.kernels.bridge.layout import ABSENT, EPSILON, Queries, Trace, Weights
from pathe.kernels.cache import compiled
from pathe.kernels.vectors import add_to, item, load, store, total, where_positive, width, zero

# These kernels allocate nothing, so they go without reference counts, which would cost atomic operations per call.
lean = compiled(nogil=True, error_model="numpy", _nrt=False)
inline = numba.njit(nogil=True, error_model="numpy", _nrt=False, forceinline=True)

TILE = 32
"""Nodes go through each step of their update a tile at a time: short loops let the processor overlap their waits."""
_SUMS = 4 if get_cpu_capability() == "AVX512" else 2
"""Rows of a matrix product that are summed side by side, so that no sum waits for another: as many as fit in registers.

Each sum has the same terms in the same order either way.
"""


class States(NamedTuple):
    """One query's working rows."""

    message: Any  # [nodes] m
    state: Any  # [nodes] x
    sent: Any  # [nodes] x ⊙ gate
    state_grad: Any  # [nodes]
    sent_grad: Any  # [nodes]
    weight: Any  # [L · Y] w, for the types that each hop walks
    weight_grad: Any  # [Y] zero between hops
    walked: np.ndarray  # bool [Y]
    walked_types: np.ndarray  # int32 [L, Y] the types that each hop walks
    listed: np.ndarray  # int32 [L] how many they are
    inner: Any  # [TILE] the input of a matrix product
    outer: Any  # [TILE] its output
    scale: np.ndarray  # float32 [TILE]


@inline
def inverse_type(edge_type: int, types: int) -> int:
    return edge_type + types // 2 if edge_type < types // 2 else edge_type - types // 2


@inline
def _product(left: Any, matrices: Any, hop: int, out: Any, count: int) -> None:
    """out[i] = left[i] · matrices[hop] for i < count."""
    for i in range(0, count, _SUMS):
        a = b = c = d = zero(out)
        for k in range(width(out)):
            row = load(matrices, hop * width(out) + k)
            a += row * item(left, i, k)
            b += row * item(left, i + 1, k)
            c += row * item(left, i + 2, k)
            d += row * item(left, i + 3, k)
        store(out, i, a)
        store(out, i + 1, b)
        if _SUMS == 4:  # or the compiler drops c and d
            store(out, i + 2, c)
            store(out, i + 3, d)


@inline
def _product_backward(s: States, transposed: Any, matrix_grads: Any, hop: int, count: int) -> None:
    """Given the gradients of a product in `outer`, add to the matrix's, and replace `inner` by its own."""
    for k in range(0, width(s.inner), _SUMS):
        a = b = c = d = zero(s.inner)
        for i in range(count):
            grad = load(s.outer, i)
            a += grad * item(s.inner, i, k)
            b += grad * item(s.inner, i, k + 1)
            c += grad * item(s.inner, i, k + 2)
            d += grad * item(s.inner, i, k + 3)
        first = hop * width(s.inner) + k
        add_to(matrix_grads, first, a)
        add_to(matrix_grads, first + 1, b)
        if _SUMS == 4:
            add_to(matrix_grads, first + 2, c)
            add_to(matrix_grads, first + 3, d)
    _product(s.outer, transposed, hop, s.inner, count)


@inline
def _project(w: Weights, hop: int, count: int, s: States) -> None:
    """For a tile of messages in `inner`: outer = m · linear + bias, and scale = 1 / rms(outer)."""
    _product(s.inner, w.linear, hop, s.outer, count)
    for i in range(count):
        projected = load(s.outer, i) + load(w.bias, hop)
        store(s.outer, i, projected)
        s.scale[i] = total(projected * projected)
    for i in range(count):
        s.scale[i] = np.float32(1) / np.sqrt(s.scale[i] / np.float32(width(s.outer)) + np.float32(EPSILON))


@inline
def _project_nodes(w: Weights, hop: int, first: int, count: int, s: States) -> None:
    for i in range(count):
        store(s.inner, i, load(s.message, first + i))
    _project(w, hop, count, s)


@inline
def _update(w: Weights, hop: int, i: int, s: States) -> Any:
    """What message i of a projected tile adds to its entity's state."""
    update = load(s.outer, i) * s.scale[i] * load(w.norm_weight, hop) + load(w.norm_bias, hop)
    return where_positive(update, update)


@inline
def _type_input(w: Weights, q: Queries, query: int, hop: int, edge_type: int) -> Any:
    gated = load(w.relation, edge_type) * load(w.query_gate, query * len(w.bias) + hop)
    return gated + load(w.pair, q.pair_row[query, edge_type])


@lean
def _weigh_types(w: Weights, q: Queries, query: int, hop: int, edges: np.ndarray, s: States) -> None:
    """Compute w(r) for the edge types in column 1 of `edges`."""
    types, listed, asked = len(w.relation), 0, np.int64(q.type[query])
    for edge_type in range(types):
        s.walked[edge_type] = False
    for edge in range(len(edges)):
        s.walked[np.uint32(edges[edge, 1])] = True
    for edge_type in range(types):
        s.walked_types[hop, listed] = edge_type
        listed += s.walked[edge_type]
    s.listed[hop] = listed
    for first in range(0, listed, TILE):
        count = min(TILE, listed - first)
        for i in range(count):
            store(s.inner, i, _type_input(w, q, query, hop, s.walked_types[hop, first + i]))
        _product(s.inner, w.relation_proj, hop, s.outer, count)
        for i in range(count):
            key = hop * types + s.walked_types[hop, first + i]
            store(s.weight, key, load(s.outer, i) + load(w.relation_bias, key))
    for side, own in enumerate((asked, inverse_type(asked, types))):
        if s.walked[own]:
            add_to(s.weight, hop * types + own, load(w.query_bias, 2 * hop + side))


@lean
def appraise(
    w: Weights, q: Queries, query: int, hop: int, state_weight: Any, bundles: np.ndarray, worth: np.ndarray, s: States
) -> None:
    """worth[i] = how far the message of bundles[i], (sending node, type), would raise a new target's coarse score."""
    _weigh_types(w, q, query, hop, bundles, s)
    for first in range(0, len(bundles), TILE):
        count = min(TILE, len(bundles) - first)
        for i in range(count):
            weight = load(s.weight, hop * len(w.relation) + bundles[first + i, 1])
            store(s.inner, i, load(s.sent, bundles[first + i, 0]) * weight)
        _project(w, hop, count, s)
        for i in range(count):
            worth[first + i] = total(_update(w, hop, i, s) * load(state_weight, query))


@lean
def begin(w: Weights, query: int, row: int, s: States) -> None:
    """Give node 0 the query's boundary state."""
    store(s.state, 0, load(w.boundary, query))
    store(s.sent, 0, load(w.boundary, query) * load(w.gate, row))


@lean
def advance(
    w: Weights, q: Queries, query: int, hop: int, nodes: np.ndarray, edges: np.ndarray, cuts: np.ndarray, s: States
) -> None:
    """Compute the states of a hop's nodes."""
    _weigh_types(w, q, query, hop, edges[cuts[hop + 1, 1] : cuts[hop + 2, 1]], s)
    for node in range(cuts[hop + 1, 0], cuts[hop + 2, 0]):
        store(s.message, node, zero(s.message))
    for edge in range(np.uint32(cuts[hop + 1, 1]), np.uint32(cuts[hop + 2, 1])):
        weight = load(s.weight, hop * len(w.relation) + edges[edge, 1])
        add_to(s.message, edges[edge, 2], load(s.sent, edges[edge, 0]) * weight)
    for first in range(cuts[hop + 1, 0], cuts[hop + 2, 0], TILE):
        count = min(TILE, cuts[hop + 2, 0] - first)
        _project_nodes(w, hop, first, count, s)
        for i in range(count):
            row, previous = nodes[first + i, 1], nodes[first + i, 2]
            state = _update(w, hop, i, s) + load(s.state, max(previous, 0)) * np.float32(previous != ABSENT)
            store(s.state, first + i, state)
            store(s.sent, first + i, state * load(w.gate, row))


@inline
def _state_grad(w: Weights, grads: Weights, node: int, row: int, s: States) -> Any:
    add_to(grads.gate, row, load(s.sent_grad, node) * load(s.state, node))
    return load(s.state_grad, node) + load(s.sent_grad, node) * load(w.gate, row)


@lean
def _advance_backward(
    w: Weights, linear_t: Any, grads: Weights, hop: int, nodes: np.ndarray, edges: np.ndarray, cuts: Any, s: States
) -> None:
    """The backward pass of `advance`, as far as the edge weights. A node's message is replaced by its gradient."""
    norm_weight, norm_bias = load(w.norm_weight, hop), load(w.norm_bias, hop)
    for first in range(cuts[hop + 1, 0], cuts[hop + 2, 0], TILE):
        count = min(TILE, cuts[hop + 2, 0] - first)
        for node in range(first, first + count):
            grad, previous = _state_grad(w, grads, node, nodes[node, 1], s), nodes[node, 2]
            store(s.state_grad, node, grad)
            add_to(s.state_grad, max(previous, 0), grad * np.float32(previous != ABSENT))
        _project_nodes(w, hop, first, count, s)
        norm_weight_grad = norm_bias_grad = bias_grad = zero(s.outer)
        for i in range(count):
            normal = load(s.outer, i) * s.scale[i]
            grad = where_positive(normal * norm_weight + norm_bias, load(s.state_grad, first + i))
            norm_bias_grad += grad
            norm_weight_grad += grad * normal
            grad = grad * norm_weight
            grad = (grad - normal * (total(grad * normal) / np.float32(width(s.outer)))) * s.scale[i]
            bias_grad += grad
            store(s.outer, i, grad)
        add_to(grads.norm_weight, hop, norm_weight_grad)
        add_to(grads.norm_bias, hop, norm_bias_grad)
        add_to(grads.bias, hop, bias_grad)
        _product_backward(s, linear_t, grads.linear, hop, count)
        for i in range(count):
            store(s.message, first + i, load(s.inner, i))
    for edge in range(np.uint32(cuts[hop + 1, 1]), np.uint32(cuts[hop + 2, 1])):
        sender, edge_type, grad = edges[edge, 0], edges[edge, 1], load(s.message, edges[edge, 2])
        add_to(s.sent_grad, sender, grad * load(s.weight, hop * len(w.relation) + edge_type))
        add_to(s.weight_grad, edge_type, grad * load(s.sent, sender))


@lean
def _weights_backward(
    w: Weights, relation_proj_t: Any, grads: Weights, q: Queries, query: int, hop: int, s: States
) -> None:
    """Pass on the gradients of a hop's edge weights, and clear them."""
    types, asked, gate_row = len(w.relation), np.int64(q.type[query]), query * len(w.bias) + hop
    for side, own in enumerate((asked, inverse_type(asked, types))):
        add_to(grads.query_bias, 2 * hop + side, load(s.weight_grad, own))
    for first in range(0, s.listed[hop], TILE):
        count = min(TILE, s.listed[hop] - first)
        for i in range(count):
            edge_type = s.walked_types[hop, first + i]
            store(s.inner, i, _type_input(w, q, query, hop, edge_type))
            store(s.outer, i, load(s.weight_grad, edge_type))
            store(s.weight_grad, edge_type, zero(s.outer))
            add_to(grads.relation_bias, hop * types + edge_type, load(s.outer, i))
        _product_backward(s, relation_proj_t, grads.relation_proj, hop, count)
        for i in range(count):
            edge_type = s.walked_types[hop, first + i]
            add_to(grads.pair, q.pair_row[query, edge_type], load(s.inner, i))
            add_to(grads.relation, edge_type, load(s.inner, i) * load(w.query_gate, gate_row))
            add_to(grads.query_gate, gate_row, load(s.inner, i) * load(w.relation, edge_type))


@lean
def backward(
    share: np.ndarray,
    q: Queries,
    trace: Trace,
    w: Weights,
    relation_proj_t: Any,
    linear_t: Any,
    state_grad: Any,
    final_state_grad: Any,
    grads: Weights,
    s: States,
    cuts: np.ndarray,
) -> None:
    """Add the gradients of the queries in `share` to `grads`. Replaying a trace is cheaper than storing its states."""
    hops, places = len(w.bias), trace.ends.shape[1]
    for done in range(len(share)):
        query = np.int64(share[done])
        nodes, edges = trace.nodes[trace.cuts[query, 0, 0] :], trace.edges[trace.cuts[query, 0, 1] :]
        for part in range(hops + 2):
            for column in range(2):
                cuts[part, column] = trace.cuts[query, part, column] - trace.cuts[query, 0, column]
        begin(w, query, nodes[0, 1], s)
        for hop in range(hops):
            advance(w, q, query, hop, nodes, edges, cuts, s)
        for node in range(cuts[hops + 1, 0]):
            store(s.state_grad, node, zero(s.state))
            store(s.sent_grad, node, zero(s.state))
        for place in range(places):
            before, after = trace.ends[query, place, 0], trace.ends[query, place, 1]
            if before != ABSENT:
                add_to(s.state_grad, before, load(state_grad, query * places + place))
            if after != ABSENT:
                add_to(s.state_grad, after, load(final_state_grad, query * places + place))
        for hop in range(hops - 1, -1, -1):
            _advance_backward(w, linear_t, grads, hop, nodes, edges, cuts, s)
            _weights_backward(w, relation_proj_t, grads, q, query, hop, s)
        add_to(grads.boundary, query, _state_grad(w, grads, 0, nodes[0, 1], s))
