"""Bridge checkpoints of earlier formats."""

from typing import Any

from torch import Tensor

FORMAT_1_NAMES = {
    "damping": "network.entity_encoder.damping",
    "counted": "network.relation_encoder.tables.context",
    "asked": "network.relation_encoder.tables.query",
    "types": "network.relation_encoder.tables.relation",
    "offset": "network.relation_encoder.tables.relation_bias",
    "by_degree": "network.entity_encoder.by_degree",
    "context": "network.entity_encoder.context",
    "send": "network.entity_encoder.gate",
    "start": "network.propagation.boundary",
    "focus": "network.propagation.query_gate",
    "mix": "network.propagation.relation_proj",
    "own_type": "network.propagation.query_bias",
    "linear": "network.propagation.linear",
    "bias": "network.propagation.bias",
    "gain": "network.propagation.norm_weight",
    "shift": "network.propagation.norm_bias",
    "prior": "network.head.prior",
    "probe": "network.head.state_weight",
    "from_candidate": "network.head.from_candidate",
    "from_query": "network.head.from_query",
    "out": "network.head.out",
    "end_counts": "network.head.end_counts",
    "arrivals": "network.head.arrivals",
    "head": "network.head.classifier",
}
"""In format 1, every weight was an attribute of one module, `network`."""


def from_format_1(config: dict[str, Any], weights: dict[str, Tensor]) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """Such a model has tables for its relations, and reads no statistics."""
    renamed = {}
    for key, tensor in weights.items():
        _, attribute, *rest = key.split(".")
        renamed[".".join([FORMAT_1_NAMES[attribute], *rest])] = tensor
    return config | {"statistics": False}, renamed
