"""Run the compiled search on every thread, with its memory, as a differentiable torch function."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pathe.kernels.bridge import hops, search
from pathe.kernels.bridge.frontier import Marks
from pathe.kernels.bridge.layout import ABSENT, Coarse, Search, Shortlist, Trace, Weights
from pathe.kernels.threads import in_lanes
from pathe.kernels.vectors import rows

FIRST_ROOM = 1 << 14
"""Nodes of one query that a new workspace holds; it doubles when a query needs more."""
_EDGES_PER_NODE = 8
_TRACE_FACTOR = 8

Lane = list[tuple[np.ndarray, Trace]]
"""One thread's queries in runs, each with its trace."""


def find_shortlist(task: Search, weights: Weights) -> Shortlist:
    """Each query's shortlist with its states, which are differentiable in the weights. All tensors are on the CPU."""
    if torch.is_grad_enabled():
        return Shortlist(*_Search.apply(task, *weights))
    return _search(task, weights, record=False)[0]


def find_edges(task: Search, weights: Weights) -> list[np.ndarray]:
    """For each query, the messages that bear on its shortlist: [n, 4] of source, type, target and hop from 1."""
    found = {}
    for lane in _search(task, weights, record=True)[1]:
        for share, trace in lane:
            for query in share:
                cuts = trace.cuts[query]
                entities, edges = trace.nodes[cuts[0, 0] :, 0], trace.edges[cuts[0, 1] : cuts[-1, 1]]
                hop = np.repeat(np.arange(len(cuts) - 1), np.diff(cuts[:, 1]))
                found[query] = np.stack([entities[edges[:, 0]], edges[:, 1], entities[edges[:, 2]], hop], axis=1)
    return [found[query] for query in sorted(found)]


class _Workspace:
    """One thread's buffers. They are kept between calls, because fresh memory page-faults slowly."""

    idle: list["_Workspace"] = []  # noqa: RUF012

    def __init__(self, shape: tuple[int, int, int], entities: int, contexts: int, room: int) -> None:
        self.shape, self.entities, self.contexts, self.room = shape, entities, contexts, room
        depth, types, width = shape
        self.states = hops.States(
            **{
                name: rows(torch.empty(room, width)) for name in ("message", "state", "sent", "state_grad", "sent_grad")
            },
            weight=rows(torch.zeros(depth * types, width)),
            weight_grad=rows(torch.zeros(types, width)),
            walked=np.zeros(types, bool),
            walked_types=np.zeros((depth, types + 1), np.int32),
            listed=np.zeros(depth, np.int32),
            inner=rows(torch.zeros(hops.TILE, width)),
            outer=rows(torch.zeros(hops.TILE, width)),
            scale=np.zeros(hops.TILE, np.float32),
        )
        self.marks = Marks(
            nodes=np.empty((room, 3), np.int32),
            edges=np.empty((_EDGES_PER_NODE * room, 3), np.int32),
            cuts=np.empty((depth + 2, 2), np.int32),
            number=np.empty(room, np.int32),
            node=np.full(entities, ABSENT, np.int32),
            barred=np.zeros(entities, bool),
            popularity=np.zeros(contexts, np.float32),
            # Lists are written one place past their end, which saves a branch.
            reached=np.empty(entities + 1, np.int32),
            listed=np.empty(entities + 1, np.int32),
            hubs=np.empty((room, 4), np.int32),
            worth=np.empty(room, np.float32),
            key=np.empty(entities, np.float32),
            log_weight=np.empty(entities, np.float32),
        )
        self.nodes = np.empty((_TRACE_FACTOR * room, 3), np.int32)
        self.edges = np.empty((_TRACE_FACTOR * _EDGES_PER_NODE * room, 3), np.int32)

    @classmethod
    @contextmanager
    def borrow(cls, weights: Weights, entities: int, room: int) -> Iterator["_Workspace"]:
        depth, types, width = weights.relation_bias.shape
        shape, contexts = (depth, types, width), len(weights.gate)
        try:
            space = cls.idle.pop()
        except IndexError:
            space = None
        if space is None or space.shape != shape:
            space = cls(shape, entities, 2 * contexts, max(room, FIRST_ROOM))
        elif space.entities < entities or space.contexts < contexts or space.room < room:
            space = cls(shape, max(entities, space.entities), max(2 * contexts, space.contexts), max(room, space.room))
        yield space
        cls.idle.append(space)


def _rows(weights: Weights) -> Weights:
    return Weights(*(rows(tensor.contiguous()) for tensor in weights))


def _search(task: Search, weights: Weights, record: bool) -> tuple[Shortlist, list[Lane]]:
    graph, queries, limits, pool, coarse, keep_coarse = task
    count, places, width, entities = len(queries.anchor), limits.places + 1, weights.boundary.shape[1], len(graph.row)
    found = Shortlist(
        entity=torch.empty(count, places, dtype=torch.int32),
        row=torch.empty(count, places, dtype=torch.int32),
        popularity=torch.empty(count, places),
        log_weight=torch.empty(count, places),
        state=torch.empty(count, places, width),
        final_state=torch.empty(count, places, width),
        coarse=torch.zeros(count, entities if keep_coarse else 0),
    )
    out = Shortlist(*(rows(tensor) if tensor.dim() == 3 else tensor.numpy() for tensor in found))
    terms = [tensor.detach().contiguous() for tensor in coarse]
    coarse = Coarse(*map(rows, terms[:3]), *(tensor.numpy() for tensor in terms[3:]))
    cuts, ends = np.empty((count, limits.hops + 2, 2), np.int32), np.empty((count, places, 2), np.int32)
    arguments = graph, queries, limits, pool, coarse, _rows(weights)
    # Queries of one type cost alike, so dealing them out in order of type evens the lanes.
    order = np.argsort(queries.type, kind="stable")

    def work(lane: int, lanes: int) -> Lane:
        share, room, runs = order[lane::lanes].copy(), 0, []
        while len(share):
            with _Workspace.borrow(weights, entities, room) as space:
                trace = Trace(space.nodes, space.edges, cuts, ends)
                done = search.search(share, *arguments, space.states, space.marks, out, trace, record)
                if not done:
                    room = 2 * space.room
                elif record:
                    nodes, edges = cuts[share[done - 1], -1]
                    runs.append(
                        (share[:done], Trace(space.nodes[:nodes].copy(), space.edges[:edges].copy(), cuts, ends))
                    )
                share = share[done:]
        return runs

    return found, in_lanes(work, count)


class _Search(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, task: Search, *weights: Tensor) -> tuple[Tensor, ...]:
        found, ctx.lanes = _search(task, Weights(*weights), record=True)
        ctx.queries = task.queries
        ctx.save_for_backward(*weights)
        ctx.mark_non_differentiable(found.entity, found.row, found.popularity, found.log_weight, found.coarse)
        return tuple(found)

    @staticmethod
    def backward(ctx: Any, *outputs: Tensor) -> tuple[Tensor | None, ...]:
        weights, given = Weights(*ctx.saved_tensors), Shortlist(*outputs)
        tensors = weights.relation_proj.mT, weights.linear.mT, given.state, given.final_state
        arguments = _rows(weights), *(rows(tensor.contiguous()) for tensor in tensors)
        shares = [Weights(*(torch.zeros(tensor.shape) for tensor in weights)) for _ in ctx.lanes]

        def work(lane: int, lanes: int) -> None:
            for runs, grads in zip(ctx.lanes[lane::lanes], shares[lane::lanes], strict=True):
                for share, trace in runs:
                    room = int((trace.cuts[share, -1, 0] - trace.cuts[share, 0, 0]).max())
                    with _Workspace.borrow(weights, 0, room) as space:
                        hops.backward(
                            share, ctx.queries, trace, *arguments, _rows(grads), space.states, space.marks.cuts
                        )

        in_lanes(work, len(ctx.lanes))
        for other in shares[1:]:
            for grad, part in zip(shares[0], other, strict=True):
                grad += part
        return None, *shares[0]
