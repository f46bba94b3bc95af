"""The bridge model's settings, and how the open ones follow from a graph."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pathe.errors import PatheError
from pathe.graph.graph import Graph


@dataclass(frozen=True, kw_only=True)
class BridgeConfig:
    width: int = 32
    hidden: int = 64
    hops: int | None = None
    senders: int | None = None
    fanout: int | None = None
    negatives: int = 128
    sample: int = 4096
    shortlist: int = 1024
    sharpness: float = 0.8
    coarse_weight: float = 0.3
    dropout: float = 0.0
    x: str = ""


def complete(config: BridgeConfig, graph: Graph, valid: np.ndarray) -> BridgeConfig:
    return replace(config, hops=config.hops or 4, senders=config.senders or 128, fanout=config.fanout or 256)


def schedule(graph: Graph) -> dict[str, Any]:
    return dict(batch_size=64, steps=500, learning_rate=1e-2, weight_decay=0.01, warmup_steps=30, clip_norm=2.0)
