"""The arguments and results of the search, shared by its compiled and its torch form.

Shapes: N entities, C context rows, Y edge types, Q queries, L hops, K shortlist places, P pairs, W width.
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
    """Every edge that is hidden from a query is hidden with its reverse."""

    anchor: np.ndarray  # int32 [Q]
    type: np.ndarray  # int32 [Q]
    answer: np.ndarray  # int32 [Q] the entity that takes place 0 of the shortlist, or ABSENT
    hidden: np.ndarray  # bool [Q, Y] the edges from anchor to answer that are hidden
    cold: np.ndarray  # int32 [Q] the anchor or the answer if whole bundles of it are hidden, or else ABSENT
    cold_types: np.ndarray  # bool [Q, Y] those bundles
    own_row: np.ndarray  # int32 [Q, 2] context rows of anchor and answer, less the hidden edges
    own_popularity: np.ndarray  # float32 [Q, 2] their popularity, likewise
    pair_row: np.ndarray  # int32 [Q, Y] the row of `Weights.pair` for each query and edge type

    def select(self, index: Any) -> "Queries":
        return Queries(*(array[index] for array in self))


class Limits(NamedTuple):
    hops: int
    senders: int  # entities that send in one hop
    fanout: int  # divided among a hop's senders; a bundle within its sender's share is always sent
    hub_edges: int  # the most edges of larger bundles in one hop; those of the highest worth go first
    least_worth: float  # a larger bundle that is worth no more than this is never sent
    fanin: int  # in the last hop, a candidate skips its bundles that are larger than this
    answer_edges: int  # rules with a constant are drawn from stated answers that have no more edges than this
    places: int  # on the shortlist, beside place 0


class Pool(NamedTuple):
    """Who may enter the shortlist: allowed entities that were reached, and the sample.

    The largest keys enter, less any that tie with one left out: key = sharpness · (coarse score + log weight) + noise.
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


class Coarse(NamedTuple):
    """The terms of the score that picks the shortlist. They are tensors, and no gradient flows through the choice.

    coarse(e) = context_weight · context[e] + state_weight · state[e] + affinity[e]
                + popularity_weight · popularity[e] + popularity_step · [popularity[e] > 0]
    """

    context: Any  # [C, W]
    context_weight: Any  # [Q, W]
    state_weight: Any  # [Q, W]
    popularity_weight: Any  # [Q]
    popularity_step: Any  # [Q]
    affinity: Any  # [Q, C], or [Q, 0] for none


class Weights(NamedTuple):
    """What the hops are differentiable in. Tensors, or their `rows` inside a kernel."""

    boundary: Any  # [Q, W] the anchor's first state
    query_gate: Any  # [Q, L, W] the query's view of edge types
    relation: Any  # [Y, W]
    pair: Any  # [P, W] what the graph's statistics say of a query and an edge type; row 0 is zero
    relation_proj: Any  # [L, W, W]
    relation_bias: Any  # [L, Y, W]
    query_bias: Any  # [L, 2, W] added for the query's own type, and for its inverse
    gate: Any  # [C, W] scales what an entity sends
    linear: Any  # [L, W, W]
    bias: Any  # [L, W]
    norm_weight: Any  # [L, W]
    norm_bias: Any  # [L, W]


class Search(NamedTuple):
    """All that a search reads besides the weights."""

    graph: Edges
    queries: Queries
    limits: Limits
    pool: Pool
    coarse: Coarse
    keep_coarse: bool = False  # return the coarse score of every entity of the pool


class Shortlist(NamedTuple):
    """Tensors, or arrays inside a kernel. An empty place has entity ABSENT and zeros."""

    entity: Any  # int32 [Q, K]
    row: Any  # int32 [Q, K]
    popularity: Any  # [Q, K]
    log_weight: Any  # [Q, K] minus the log of the chance that the entity had of entering
    state: Any  # [Q, K, W] before the last hop
    final_state: Any  # [Q, K, W] after it
    coarse: Any  # [Q, N] of the pool, or [Q, 0] if it is not kept


class Trace(NamedTuple):
    """The messages that queries sent. A node is an entity's state after a hop, numbered from 0 within its query."""

    nodes: np.ndarray  # int32 [n, 3] entity, context row, the entity's previous node or ABSENT
    edges: np.ndarray  # int32 [m, 3] sending node, type, receiving node
    cuts: np.ndarray  # int32 [Q, L + 2, 2] where the nodes and the edges of the boundary and of each hop begin, and end
    ends: np.ndarray  # int32 [Q, K, 2] the node of each place before and after the last hop, or ABSENT
