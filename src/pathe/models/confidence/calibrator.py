"""Two small networks that turn evidence into the log odds that a triple is a fact.

One way: from a query's features come the log odds of its best answer, and how fast they fall with an answer's gap to
that one. The slopes are positive, so the order of a query's answers is kept.
Both ways: the mean of a triple's two one-way log odds, and a correction that treats its two ends alike.

Only the offsets belong to particular relations. Shapes: Q queries, n answers or triples, R relations.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from pathe.models.confidence.evidence import FEATURES, Evidence

HIDDEN = 16
_SCALE = 3.0
"""Features are logs that span a few times this."""
_KNEE = -4.0
"""The gap at which the second slope takes over."""
_SIZES = {"one_way": (len(FEATURES), 3), "both_ways": (2 * len(FEATURES) + 4, 1)}
"""The inputs and outputs of each network."""

Network = Mapping[str, Tensor]
"""One hidden layer beside a linear map, in float64."""


def _shapes(inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {
        "hidden": (inputs, HIDDEN),
        "hidden_bias": (HIDDEN,),
        "out": (HIDDEN, outputs),
        "linear": (inputs, outputs),
        "bias": (outputs,),
    }


def _apply(network: Network, inputs: Tensor) -> Tensor:
    inputs = inputs / _SCALE
    hidden = torch.addmm(network["hidden_bias"], inputs, network["hidden"]).tanh()
    return torch.addmm(network["bias"], inputs, network["linear"]) + hidden @ network["out"]


def one_way_logits(network: Network, evidence: Evidence) -> Tensor:
    """[n] log odds, before the offsets."""
    features, gaps = torch.from_numpy(evidence.features), torch.from_numpy(evidence.gaps)
    outputs = _apply(network, features)
    best = outputs[:, 0] + features[:, FEATURES.index("top_share")]
    lines = torch.column_stack([best, softplus(outputs[:, 1:] + 0.5)])
    best, near, far = lines.index_select(0, torch.tensor(evidence.owners, dtype=torch.int64)).T
    return best + near * gaps.clamp(min=_KNEE) + far * (gaps - _KNEE).clamp(max=0)


def both_ways_logits(network: Network, ends: Tensor) -> Tensor:
    """[n] log odds, before the offsets, from what `Calibrator.ends` gives."""
    either_way = torch.cat([ends, ends.flip(0)], dim=2)
    corrections = _apply(network, either_way.flatten(0, 1)).view(2, -1)
    return (ends[..., 0] + corrections).mean(0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibrator:
    one_way: Network
    both_ways: Network
    offsets: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """For the label of a relation, what is added to the log odds of a tail, of a head, and of a whole triple."""

    @staticmethod
    def untrained() -> "Calibrator":
        """One whose odds are about an answer's share."""
        rng = np.random.default_rng(0)
        networks = {}
        for name, (inputs, outputs) in _SIZES.items():
            networks[name] = {key: torch.zeros(shape).double() for key, shape in _shapes(inputs, outputs).items()}
            networks[name]["hidden"] = torch.from_numpy(rng.normal(0, inputs**-0.5, (inputs, HIDDEN)))
        return Calibrator(one_way=networks["one_way"], both_ways=networks["both_ways"])

    @staticmethod
    @cache
    def general() -> "Calibrator":
        """The one that was fitted over many graphs and their trained models, from which a model's own fit starts."""
        return Calibrator.from_json(json.loads((files(__package__) / "general.json").read_bytes()))

    def offset_table(self, relations: tuple[str, ...]) -> np.ndarray:
        """[3, R] the offsets of some relations; zero for those that the fit did not see."""
        return np.array([self.offsets.get(label, (0.0, 0.0, 0.0)) for label in relations]).reshape(-1, 3).T

    def answer_logits(self, evidence: Evidence, offsets: np.ndarray) -> Tensor:
        """[n] one-way log odds. offsets: from `offset_table`."""
        by_query = offsets[:2].ravel()[evidence.types]
        return one_way_logits(self.one_way, evidence) + torch.from_numpy(by_query[evidence.owners])

    def ends(self, evidence: Evidence, offsets: np.ndarray) -> Tensor:
        """[2, n, inputs]: the log odds, gap and features at each end of n triples, from those of `directed` edges."""
        rest = torch.from_numpy(np.column_stack([evidence.gaps, evidence.features]))
        return torch.column_stack([self.answer_logits(evidence, offsets), rest]).unflatten(0, (2, len(rest) // 2))

    def to_json(self) -> dict[str, Any]:
        networks = {
            name: {key: value.ravel().tolist() for key, value in getattr(self, name).items()} for name in _SIZES
        }
        return {"features": list(FEATURES), **networks, "offsets": {k: list(v) for k, v in self.offsets.items()}}

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Calibrator":
        if tuple(stored["features"]) != FEATURES:
            raise ValueError("its calibrator reads other features")
        one_way, both_ways = (
            {key: torch.from_numpy(_numbers(stored[name][key], shape)) for key, shape in _shapes(*sizes).items()}
            for name, sizes in _SIZES.items()
        )
        offsets = {label: tuple(_numbers(values, (3,)).tolist()) for label, values in stored["offsets"].items()}
        return Calibrator(one_way=one_way, both_ways=both_ways, offsets=offsets)


def _numbers(values: Any, shape: tuple[int, ...]) -> np.ndarray:
    return np.asarray_chkfinite(values, dtype=np.float64).reshape(shape)
