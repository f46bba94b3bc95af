"""How the bridge model's open settings, its limits and its schedule follow from a graph."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from pathe.graph.graph import Graph
from pathe.kernels.bridge.evidence import BUDGET
from pathe.kernels.bridge.layout import Limits
from pathe.models.bridge.config import BridgeConfig

FEWEST_HOPS, MOST_HOPS = 4, 6
"""Derived hops lie in this range. With 4, the shortlist sees who shares a neighbour's other neighbours."""
_JOINED = 0.8
_PAIRS = 256
_EDGES_A_HOP = 4800
MOST_HUB_EDGES = 1 << 20
LEAST_WORTH = 3.0
"""A bundle past its share is sent only if it would raise its targets' coarse score by more than this."""


def complete(config: BridgeConfig, graph: Graph, valid: np.ndarray) -> BridgeConfig:
    hops = config.hops or _hops(graph, valid) - (config.task == "relation")  # that task has no shortlist to choose
    return replace(
        config,
        hops=hops,
        senders=config.senders or _senders(graph),
        statistics=config.task == "link" if config.statistics is None else config.statistics,
        dropout=(0.2 if _passes(graph) > 2 else 0.0) if config.dropout is None else config.dropout,
    )


def _senders(graph: Graph) -> int:
    mean_degree = 2 * max(len(graph.triples), 1) / graph.num_entities
    return int(np.clip(32 * round(_EDGES_A_HOP / mean_degree / 32), 32, 512))


def limits(config: BridgeConfig, graph: Graph, training: bool = False) -> Limits:
    """A ranked query scores every entity anyway, so it can afford to send through a hub of any size."""
    assert config.hops, "the config is completed before a model is built"
    hub_edges = config.fanout if training else max(config.fanout, min(2 * graph.num_entities, MOST_HUB_EDGES))
    return Limits(
        hops=config.hops,
        senders=config.senders or _senders(graph),
        fanout=config.fanout,
        hub_edges=hub_edges,
        least_worth=LEAST_WORTH,
        fanin=config.fanin,
        answer_edges=BUDGET if training else hub_edges,
        places=config.negatives if training else config.shortlist,
    )


def _passes(graph: Graph) -> float:
    """How often the default schedule goes through the graph."""
    return float(np.clip(4 * len(graph.triples), 8000, 150_000)) / len(graph.triples)


def schedule(config: BridgeConfig, graph: Graph, has_learned: bool) -> dict[str, Any]:
    """has_learned: the weights come from another training, so fewer and smaller steps do."""
    size = len(graph.triples)
    batch_size, triples = 64 if size > 50_000 else 32, _passes(graph) * size
    learning_rate = 0.02 if config.statistics else 0.03
    if has_learned:
        batch_size, triples = 32, np.clip(2 * size, 6400, 48_000)
        learning_rate = 0.012 if size > 20_000 else 0.006
    if config.task == "relation":  # a pair costs far less than a link query
        batch_size, triples = 4 * batch_size, 3 * triples
    return {
        "batch_size": batch_size,
        "steps": math.ceil(round(triples) / batch_size),
        "learning_rate": learning_rate,
        "weight_decay": 0.01,
        "warmup_steps": 30,
        "clip_norm": 2.0,
        "averaging": 0.998,
        "cold_share": 0.03 if config.task == "link" else 0.0,
    }


def _hops(graph: Graph, valid: np.ndarray) -> int:
    """One more than it takes to join most validation pairs, since the shortlist is chosen before the last hop."""
    pairs = np.random.default_rng(0).permutation(valid)[:_PAIRS, ::2]
    if not len(pairs):
        return FEWEST_HOPS
    needed = np.quantile(distances(graph, pairs, MOST_HOPS - 2), _JOINED, method="lower")
    return int(np.clip(needed + 1, FEWEST_HOPS, MOST_HOPS))


def distances(graph: Graph, pairs: np.ndarray, most: int) -> np.ndarray:
    """The length of the shortest path between each of the [n, 2] pairs of entities, or most + 1 if it is longer."""
    linked = np.flatnonzero(graph.degrees)
    starts = graph.bundle_starts[graph.counts.indptr[linked]]
    found = np.zeros(len(pairs), int)
    for first in range(0, len(pairs), 64):  # 64 searches at once, one in each bit
        sources, targets = pairs[first : first + 64].T
        bits = np.uint64(1) << np.arange(len(sources), dtype=np.uint64)
        reached = np.zeros(graph.num_entities, np.uint64)
        np.bitwise_or.at(reached, sources, bits)
        for _ in range(most):
            found[first : first + 64] += reached[targets] & bits == 0
            reached[linked] |= np.bitwise_or.reduceat(reached[graph.targets], starts)
        found[first : first + 64] += reached[targets] & bits == 0
    return found
