"""The arithmetic of one query's hops over listed edges, forward and backward.

w_l(r) = (types[r] ⊙ focus_l) · mix_l + offset_l[r] + asked_l[0] · [r = q] + asked_l[1] · [r = q⁻¹]
m_t = Σ over edges (s, r, t) of x_s ⊙ send[s] ⊙ w_l(r)
x_t += relu(gain_l ⊙ rms_norm((m_t ⊙ receive[t]) · linear_l + bias_l) + shift_l), for every t that got a message
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from pathe.kernels.bridge.layout import ABSENT, EPSILON, Trace, Weights
from pathe.kernels.vectors import add_to, item, load, store, total, where_positive, width, zero

# These kernels allocate nothing, so they go without reference counts, which would cost atomic operations per call.
lean = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
inline = numba.njit(nogil=True, error_model="numpy", _nrt=False, forceinline=True)


class States(NamedTuple):
    """One query's working rows."""

    message: Any  # [nodes] m
    state: Any  # [nodes] x
    sent: Any  # [nodes] x ⊙ send
    state_grad: Any  # [nodes]
    sent_grad: Any  # [nodes]
    weight: Any  # [Y · L] w, computed on first use
    weight_grad: Any  # [Y · L]
    used: np.ndarray  # bool [Y · L]
    spare: Any  # [2]


@inline
def inverse_type(kind: int, types: int) -> int:
    return kind + types // 2 if kind < types // 2 else kind - types // 2


@inline
def _times(vector: Any, matrices: Any, hop: int, spare: Any) -> Any:
    """vector · matrices[hop], in four sums so that no addition waits for the one before."""
    store(spare, 0, vector)
    first = hop * width(spare)
    a = b = c = d = zero(spare)
    for k in range(0, width(spare), 4):
        a += load(matrices, first + k) * item(spare, 0, k)
        b += load(matrices, first + k + 1) * item(spare, 0, k + 1)
        c += load(matrices, first + k + 2) * item(spare, 0, k + 2)
        d += load(matrices, first + k + 3) * item(spare, 0, k + 3)
    return (a + b) + (c + d)


@inline
def _times_backward(vector: Any, grad: Any, transposed: Any, matrix_grads: Any, hop: int, spare: Any) -> Any:
    """Add the outer product of vector and grad to matrix_grads[hop], and return the gradient of the vector."""
    store(spare, 1, vector)
    for k in range(width(spare)):
        add_to(matrix_grads, hop * width(spare) + k, grad * item(spare, 1, k))
    return _times(grad, transposed, hop, spare)


@inline
def _normalise(received: Any, w: Weights, hop: int, spare: Any) -> tuple[Any, np.float32]:
    mixed = _times(received, w.linear, hop, spare) + load(w.bias, hop)
    scale = np.float32(1) / np.sqrt(total(mixed * mixed) / np.float32(width(spare)) + np.float32(EPSILON))
    return mixed * scale, scale


@lean
def begin(w: Weights, query: int, row: int, s: States) -> None:
    """Give node 0 the query's start state."""
    for k in range(len(s.used)):
        s.used[k] = False
    store(s.state, 0, load(w.start, query))
    store(s.sent, 0, load(w.start, query) * load(w.send, row))


@lean
def advance(
    w: Weights, query: int, asked: int, hop: int, nodes: np.ndarray, edges: np.ndarray, cuts: np.ndarray, s: States
) -> None:
    """Compute the states of a hop's nodes."""
    types, hops = len(w.types), len(w.bias)
    for node in range(cuts[hop + 1, 0], cuts[hop + 2, 0]):
        store(s.message, node, zero(s.message))
    for edge in range(cuts[hop + 1, 1], cuts[hop + 2, 1]):
        kind = edges[edge, 1]
        key = hop * types + kind
        if not s.used[key]:
            s.used[key] = True
            seen = load(w.types, kind) * load(w.focus, query * hops + hop)
            weight = _times(seen, w.mix, hop, s.spare) + load(w.offset, key)
            if kind == asked or kind == inverse_type(asked, types):
                weight += load(w.asked, 2 * hop + (kind != asked))
            store(s.weight, key, weight)
        add_to(s.message, edges[edge, 2], load(s.sent, edges[edge, 0]) * load(s.weight, key))
    for node in range(cuts[hop + 1, 0], cuts[hop + 2, 0]):
        row, previous = nodes[node, 1], nodes[node, 2]
        normal, _ = _normalise(load(s.message, node) * load(w.receive, row), w, hop, s.spare)
        update = normal * load(w.gain, hop) + load(w.shift, hop)
        state = where_positive(update, update)
        if previous != ABSENT:
            state += load(s.state, previous)
        store(s.state, node, state)
        store(s.sent, node, state * load(w.send, row))


@inline
def _state_grad(w: Weights, grads: Weights, node: int, row: int, s: States) -> Any:
    add_to(grads.send, row, load(s.sent_grad, node) * load(s.state, node))
    return load(s.state_grad, node) + load(s.sent_grad, node) * load(w.send, row)


@lean
def _retreat(
    w: Weights, linear_t: Any, grads: Weights, hop: int, nodes: np.ndarray, edges: np.ndarray, cuts: Any, s: States
) -> None:
    """The backward pass of `advance`, as far as the edge weights. A node's message is replaced by its gradient."""
    for node in range(cuts[hop + 1, 0], cuts[hop + 2, 0]):
        row, previous = nodes[node, 1], nodes[node, 2]
        grad = _state_grad(w, grads, node, row, s)
        if previous != ABSENT:
            add_to(s.state_grad, previous, grad)
        received = load(s.message, node) * load(w.receive, row)
        normal, scale = _normalise(received, w, hop, s.spare)
        grad = where_positive(normal * load(w.gain, hop) + load(w.shift, hop), grad)
        add_to(grads.shift, hop, grad)
        add_to(grads.gain, hop, grad * normal)
        grad = grad * load(w.gain, hop)
        grad = (grad - normal * (total(grad * normal) / np.float32(width(s.spare)))) * scale
        add_to(grads.bias, hop, grad)
        grad = _times_backward(received, grad, linear_t, grads.linear, hop, s.spare)
        add_to(grads.receive, row, grad * load(s.message, node))
        store(s.message, node, grad * load(w.receive, row))
    for edge in range(cuts[hop + 1, 1], cuts[hop + 2, 1]):
        sender, key = edges[edge, 0], hop * len(w.types) + edges[edge, 1]
        grad = load(s.message, edges[edge, 2])
        add_to(s.sent_grad, sender, grad * load(s.weight, key))
        add_to(s.weight_grad, key, grad * load(s.sent, sender))


@lean
def _weights_backward(w: Weights, mix_t: Any, grads: Weights, query: int, asked: int, s: States) -> None:
    """Pass on the gradients of the edge weights that the query used, and clear them."""
    types, hops = len(w.types), len(w.bias)
    for hop in range(hops):
        focus = load(w.focus, query * hops + hop)
        for kind in range(types):
            key = hop * types + kind
            if s.used[key]:
                grad = load(s.weight_grad, key)
                store(s.weight_grad, key, zero(s.spare))
                add_to(grads.offset, key, grad)
                if kind == asked or kind == inverse_type(asked, types):
                    add_to(grads.asked, 2 * hop + (kind != asked), grad)
                grad = _times_backward(load(w.types, kind) * focus, grad, mix_t, grads.mix, hop, s.spare)
                add_to(grads.types, kind, grad * focus)
                add_to(grads.focus, query * hops + hop, grad * load(w.types, kind))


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
            advance(w, query, asked[query], hop, nodes, edges, cuts, s)
        for node in range(cuts[hops + 1, 0]):
            store(s.state_grad, node, zero(s.spare))
            store(s.sent_grad, node, zero(s.spare))
        for place in range(places):
            early, late = trace.ends[query, place, 0], trace.ends[query, place, 1]
            if early != ABSENT:
                add_to(s.state_grad, early, load(early_grad, query * places + place))
            if late != ABSENT:
                add_to(s.state_grad, late, load(late_grad, query * places + place))
        for hop in range(hops - 1, -1, -1):
            _retreat(w, linear_t, grads, hop, nodes, edges, cuts, s)
        add_to(grads.start, query, _state_grad(w, grads, 0, nodes[0, 1], s))
        _weights_backward(w, mix_t, grads, query, asked[query], s)
