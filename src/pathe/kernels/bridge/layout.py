"""The arguments and results of the search, shared by its compiled and its torch form.

Shapes: N entities, C context rows, Y edge types, Q queries, L hops, K shortlist places, W width.
Compiled code has no None for an element, so ABSENT stands for a missing entity, row or node.
"""

from typing import Any, NamedTuple

import numpy as np

ABSENT = -1
EPSILON = 1e-5


class Edges(NamedTuple):
    """The graph, as in `Graph.counts`, `Graph.bundle_starts` and `Graph.targets`; all int32."""

    first_bundle: np.ndarray  # [N + 1]
    bundle_type: np.ndarray  # [bundles]
    bundle_start: np.ndarray  # [bundles + 1]
    bundle_size: np.ndarray  # [bundles] what the limits see: in a part of a graph, the size in the whole
    target: np.ndarray  # [edges]
    row: np.ndarray  # [N] each entity's context row


class Queries(NamedTuple):
    anchor: np.ndarray  # int32 [Q]
    type: np.ndarray  # int32 [Q]
    answer: np.ndarray  # int32 [Q] the entity that takes place 0 of the shortlist, or ABSENT
    hidden: np.ndarray  # bool [Q, Y] the edges from anchor to answer that are hidden, each with its reverse
    own_row: np.ndarray  # int32 [Q, 2] context rows of anchor and answer, less the hidden edges
    own_popularity: np.ndarray  # float32 [Q, 2] their popularity, likewise


class Limits(NamedTuple):
    hops: int
    senders: int  # entities that send in one hop
    fanout: int  # shared equally by a hop's senders; each skips its bundles that are larger than its share
    fanin: int  # in the last hop, a candidate skips its larger bundles
    places: int  # on the shortlist, beside place 0


class Pool(NamedTuple):
    """Who may enter the shortlist: allowed entities that were reached, and the sample.

    The largest keys enter, less any that tie with one left out: key = sharpness · (a + log weight) + noise.
    """

    allowed: np.ndarray  # bool [N]
    sample: np.ndarray  # int32 [S]
    log_weight: np.ndarray  # float32 [S] how many entities each stands for when it is not reached
    sharpness: float
    noise: np.ndarray  # float32 [a power of two]; entity e of query i reads it at e + shift[i], cyclically
    shift: np.ndarray  # int32 [Q]
    popular_start: np.ndarray  # int32 [Y + 1] popularity as a sparse [Y, C] matrix
    popular_row: np.ndarray  # int32
    popularity: np.ndarray  # float32


class Prior(NamedTuple):
    """a(e) = taste · context[e] + slope · p + step · [p > 0] + probe · x_e. Tensors; no gradient flows through them."""

    context: Any  # [C, W]
    taste: Any  # [Q, W]
    probe: Any  # [Q, W]
    slope: Any  # [Q]
    step: Any  # [Q]


class Weights(NamedTuple):
    """What the hops are differentiable in. Tensors, or their `rows` inside a kernel."""

    start: Any  # [Q, W]
    focus: Any  # [Q, L, W] the query's view of edge types
    types: Any  # [Y, W]
    mix: Any  # [L, W, W]
    offset: Any  # [L, Y, W]
    asked: Any  # [L, 2, W] added for the query's own type, and for its inverse
    send: Any  # [C, W]
    linear: Any  # [L, W, W]
    bias: Any  # [L, W]
    gain: Any  # [L, W]
    shift: Any  # [L, W]


class Shortlist(NamedTuple):
    """Tensors, or arrays inside a kernel. An empty place has entity ABSENT and zeros."""

    entity: Any  # int32 [Q, K]
    row: Any  # int32 [Q, K]
    popularity: Any  # [Q, K]
    boost: Any  # [Q, K] minus the log of the chance that the entity had of entering
    early: Any  # [Q, K, W] its state before the last hop
    late: Any  # [Q, K, W] its state after it
    coarse: Any  # [Q, N] a(e) of the pool, or [Q, 0] if not wanted


class Trace(NamedTuple):
    """The messages that queries sent. A node is an entity's state after a hop, numbered from 0 within its query."""

    nodes: np.ndarray  # int32 [n, 3] entity, context row, the entity's previous node or ABSENT
    edges: np.ndarray  # int32 [m, 3] sending node, type, receiving node
    cuts: np.ndarray  # int32 [Q, L + 2, 2] where the nodes and the edges of the start and of each hop begin, and end
    ends: np.ndarray  # int32 [Q, K, 2] the early and the late node of each place, or ABSENT
