"""The arithmetic of one query's hops over listed edges, forward and backward.

w_l(r) = (types[r] ⊙ focus_l) · mix_l + offset_l[r] + asked_l[0] · [r = q] + asked_l[1] · [r = q⁻¹]
m_t = Σ over edges (s, r, t) of x_s ⊙ send[s] ⊙ w_l(r)
x_t += relu(gain_l ⊙ rms_norm(m_t · linear_l + bias_l) + shift_l), for every t that got a message
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from torch.backends.cpu import get_cpu_capability

from pathe.kernels.bridge.layout import ABSENT, EPSILON, Trace, Weights
from pathe.kernels.vectors import add_to, item, load, store, total, where_positive, width, zero

# These kernels allocate nothing, so they go without reference counts, which would cost atomic operations per call.
lean = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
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
    sent: Any  # [nodes] x ⊙ send
    state_grad: Any  # [nodes]
    sent_grad: Any  # [nodes]
    weight: Any  # [L · Y] w, for the types that each hop walks
    weight_grad: Any  # [Y] zero between hops
    walked: np.ndarray  # bool [Y]
    kinds: np.ndarray  # int32 [L, Y] the types that each hop walks
    listed: np.ndarray  # int32 [L] how many they are
    inner: Any  # [TILE] the input of a matrix product
    outer: Any  # [TILE] its output
    scale: np.ndarray  # float32 [TILE]


@inline
def inverse_type(kind: int, types: int) -> int:
    return kind + types // 2 if kind < types // 2 else kind - types // 2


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
def _mix_messages(w: Weights, hop: int, first: int, count: int, s: States) -> None:
    """For a tile of nodes: inner = m, outer = m · linear + bias, and scale = 1 / rms(outer)."""
    for i in range(count):
        store(s.inner, i, load(s.message, first + i))
    _product(s.inner, w.linear, hop, s.outer, count)
    for i in range(count):
        mixed = load(s.outer, i) + load(w.bias, hop)
        store(s.outer, i, mixed)
        s.scale[i] = total(mixed * mixed)
    for i in range(count):
        s.scale[i] = np.float32(1) / np.sqrt(s.scale[i] / np.float32(width(s.outer)) + np.float32(EPSILON))


@inline
def _weigh_types(w: Weights, query: int, asked: int, hop: int, edges: np.ndarray, cuts: np.ndarray, s: States) -> None:
    """Compute the weights of the edge types that a hop walks."""
    types, listed = len(w.types), 0
    for kind in range(types):
        s.walked[kind] = False
    for edge in range(cuts[hop + 1, 1], cuts[hop + 2, 1]):
        s.walked[np.uint32(edges[edge, 1])] = True
    for kind in range(types):
        s.kinds[hop, listed] = kind
        listed += s.walked[kind]
    s.listed[hop] = listed
    for first in range(0, listed, TILE):
        count = min(TILE, listed - first)
        for i in range(count):
            store(s.inner, i, load(w.types, s.kinds[hop, first + i]) * load(w.focus, query * len(w.bias) + hop))
        _product(s.inner, w.mix, hop, s.outer, count)
        for i in range(count):
            key = hop * types + s.kinds[hop, first + i]
            store(s.weight, key, load(s.outer, i) + load(w.offset, key))
    for side, kind in enumerate((asked, inverse_type(asked, types))):
        if s.walked[kind]:
            add_to(s.weight, hop * types + kind, load(w.asked, 2 * hop + side))


@lean
def begin(w: Weights, query: int, row: int, s: States) -> None:
    """Give node 0 the query's start state."""
    store(s.state, 0, load(w.start, query))
    store(s.sent, 0, load(w.start, query) * load(w.send, row))


@lean
def advance(
    w: Weights, query: int, asked: int, hop: int, nodes: np.ndarray, edges: np.ndarray, cuts: np.ndarray, s: States
) -> None:
    """Compute the states of a hop's nodes."""
    _weigh_types(w, query, asked, hop, edges, cuts, s)
    for node in range(cuts[hop + 1, 0], cuts[hop + 2, 0]):
        store(s.message, node, zero(s.message))
    for edge in range(np.uint32(cuts[hop + 1, 1]), np.uint32(cuts[hop + 2, 1])):
        weight = load(s.weight, hop * len(w.types) + edges[edge, 1])
        add_to(s.message, edges[edge, 2], load(s.sent, edges[edge, 0]) * weight)
    for first in range(cuts[hop + 1, 0], cuts[hop + 2, 0], TILE):
        count = min(TILE, cuts[hop + 2, 0] - first)
        _mix_messages(w, hop, first, count, s)
        for i in range(count):
            row, previous = nodes[first + i, 1], nodes[first + i, 2]
            update = load(s.outer, i) * s.scale[i] * load(w.gain, hop) + load(w.shift, hop)
            state = where_positive(update, update) + load(s.state, max(previous, 0)) * np.float32(previous != ABSENT)
            store(s.state, first + i, state)
            store(s.sent, first + i, state * load(w.send, row))


@inline
def _state_grad(w: Weights, grads: Weights, node: int, row: int, s: States) -> Any:
    add_to(grads.send, row, load(s.sent_grad, node) * load(s.state, node))
    return load(s.state_grad, node) + load(s.sent_grad, node) * load(w.send, row)


@lean
def _retreat(
    w: Weights, linear_t: Any, grads: Weights, hop: int, nodes: np.ndarray, edges: np.ndarray, cuts: Any, s: States
) -> None:
    """The backward pass of `advance`, as far as the edge weights. A node's message is replaced by its gradient."""
    gain, shift = load(w.gain, hop), load(w.shift, hop)
    for first in range(cuts[hop + 1, 0], cuts[hop + 2, 0], TILE):
        count = min(TILE, cuts[hop + 2, 0] - first)
        for node in range(first, first + count):
            grad, previous = _state_grad(w, grads, node, nodes[node, 1], s), nodes[node, 2]
            store(s.state_grad, node, grad)
            add_to(s.state_grad, max(previous, 0), grad * np.float32(previous != ABSENT))
        _mix_messages(w, hop, first, count, s)
        gain_grad = shift_grad = bias_grad = zero(s.outer)
        for i in range(count):
            normal = load(s.outer, i) * s.scale[i]
            grad = where_positive(normal * gain + shift, load(s.state_grad, first + i))
            shift_grad += grad
            gain_grad += grad * normal
            grad = grad * gain
            grad = (grad - normal * (total(grad * normal) / np.float32(width(s.outer)))) * s.scale[i]
            bias_grad += grad
            store(s.outer, i, grad)
        add_to(grads.gain, hop, gain_grad)
        add_to(grads.shift, hop, shift_grad)
        add_to(grads.bias, hop, bias_grad)
        _product_backward(s, linear_t, grads.linear, hop, count)
        for i in range(count):
            store(s.message, first + i, load(s.inner, i))
    for edge in range(np.uint32(cuts[hop + 1, 1]), np.uint32(cuts[hop + 2, 1])):
        sender, kind, grad = edges[edge, 0], edges[edge, 1], load(s.message, edges[edge, 2])
        add_to(s.sent_grad, sender, grad * load(s.weight, hop * len(w.types) + kind))
        add_to(s.weight_grad, kind, grad * load(s.sent, sender))


@lean
def _weights_backward(w: Weights, mix_t: Any, grads: Weights, query: int, asked: int, hop: int, s: States) -> None:
    """Pass on the gradients of a hop's edge weights, and clear them."""
    types, focused = len(w.types), query * len(w.bias) + hop
    for side, kind in enumerate((asked, inverse_type(asked, types))):
        add_to(grads.asked, 2 * hop + side, load(s.weight_grad, kind))
    for first in range(0, s.listed[hop], TILE):
        count = min(TILE, s.listed[hop] - first)
        for i in range(count):
            kind = s.kinds[hop, first + i]
            store(s.inner, i, load(w.types, kind) * load(w.focus, focused))
            store(s.outer, i, load(s.weight_grad, kind))
            store(s.weight_grad, kind, zero(s.outer))
            add_to(grads.offset, hop * types + kind, load(s.outer, i))
        _product_backward(s, mix_t, grads.mix, hop, count)
        for i in range(count):
            kind = s.kinds[hop, first + i]
            add_to(grads.types, kind, load(s.inner, i) * load(w.focus, focused))
            add_to(grads.focus, focused, load(s.inner, i) * load(w.types, kind))


@lean
def backward(
    share: np.ndarray,
    asked: np.ndarray,
    trace: Trace,
    w: Weights,
    mix_t: Any,
    linear_t: Any,
    early_grad: Any,
    late_grad: Any,
    grads: Weights,
    s: States,
    cuts: np.ndarray,
) -> None:
    """Add the gradients of the queries in `share` to `grads`. Replaying a trace is cheaper than storing its states."""
    hops, places = len(w.bias), trace.ends.shape[1]
    for query in share:
        nodes, edges = trace.nodes[trace.cuts[query, 0, 0] :], trace.edges[trace.cuts[query, 0, 1] :]
        for part in range(hops + 2):
            for column in range(2):
                cuts[part, column] = trace.cuts[query, part, column] - trace.cuts[query, 0, column]
        begin(w, query, nodes[0, 1], s)
        for hop in range(hops):
            advance(w, query, np.int64(asked[query]), hop, nodes, edges, cuts, s)
        for node in range(cuts[hops + 1, 0]):
            store(s.state_grad, node, zero(s.state))
            store(s.sent_grad, node, zero(s.state))
        for place in range(places):
            early, late = trace.ends[query, place, 0], trace.ends[query, place, 1]
            if early != ABSENT:
                add_to(s.state_grad, early, load(early_grad, query * places + place))
            if late != ABSENT:
                add_to(s.state_grad, late, load(late_grad, query * places + place))
        for hop in range(hops - 1, -1, -1):
            _retreat(w, linear_t, grads, hop, nodes, edges, cuts, s)
            _weights_backward(w, mix_t, grads, query, np.int64(asked[query]), hop, s)
        add_to(grads.start, query, _state_grad(w, grads, 0, nodes[0, 1], s))
