"""Which triples a model has been trained, validated and tested on, so that training can go on as its graph grows."""

import base64
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pathe.graph.graph import Graph
from pathe.graph.splitting import TEST, TRAIN, UNPLACED, VALID
from pathe.models.sketch import Sketch, triple_hashes

_BYTES = 6
"""Of a hash. Among ten million triples, one stranger in 28 million is taken for a member."""
_SPLITS = {"train": TRAIN, "valid": VALID, "test": TEST}


def _shortened(hashes: np.ndarray) -> np.ndarray:
    return hashes >> np.uint64(64 - 8 * _BYTES)


def _among(hashes: np.ndarray, members: np.ndarray) -> np.ndarray:
    return np.searchsorted(members, hashes, "right") > np.searchsorted(members, hashes)


def _no_hashes() -> np.ndarray:
    return np.empty(0, "<u8")


@dataclass(frozen=True, eq=False, kw_only=True)
class Ledger:
    """The sorted hashes of all the triples of each split."""

    train: np.ndarray = field(default_factory=_no_hashes)
    valid: np.ndarray = field(default_factory=_no_hashes)
    test: np.ndarray = field(default_factory=_no_hashes)
    samples: tuple[Sketch, ...] = ()
    """Further training triples, of which only a sample is known."""

    @classmethod
    def of(cls, graph: Graph, **splits: np.ndarray) -> "Ledger":
        """splits: [n, 3] triples over the graph's labels, under train, valid and test."""
        hashes: dict[str, Any] = {name: np.sort(_shortened(triple_hashes(graph, own))) for name, own in splits.items()}
        return cls(**hashes)

    @classmethod
    def of_sketch(cls, sketch: Sketch) -> "Ledger":
        if sketch.coverage < 1:
            return cls(samples=(sketch,))
        return cls(train=_shortened(np.frombuffer(sketch.sample, "<u8")))

    def __or__(self, other: "Ledger") -> "Ledger":
        def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return np.sort(np.concatenate([first, second[~_among(second, first)]]), kind="stable")

        hashes: dict[str, Any] = {name: joined(getattr(self, name), getattr(other, name)) for name in _SPLITS}
        return Ledger(**hashes, samples=tuple(dict.fromkeys(self.samples + other.samples)))

    def __sub__(self, other: "Ledger") -> "Ledger":
        """What this adds to the other."""
        hashes: dict[str, Any] = {
            name: getattr(self, name)[~_among(getattr(self, name), getattr(other, name))] for name in _SPLITS
        }
        return Ledger(**hashes, samples=tuple(sample for sample in self.samples if sample not in other.samples))

    def places(self, graph: Graph, triples: np.ndarray) -> np.ndarray:
        """int8 [n]: the place of each of the [n, 3] triples. Training outranks validation, and that testing."""
        places = np.full(len(triples), UNPLACED, np.int8)
        if len(self.train):
            hashes = _shortened(triple_hashes(graph, triples))
            order = np.argsort(hashes)  # a search for sorted keys stays in the cache
            for name, place in reversed(_SPLITS.items()):
                places[order[_among(hashes[order], getattr(self, name))]] = place
        return places

    def to_json(self) -> dict[str, Any]:
        def packed(hashes: np.ndarray) -> str:
            return base64.b64encode(hashes.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :_BYTES].tobytes()).decode()

        samples = [sample.to_json() for sample in self.samples]
        return {name: packed(getattr(self, name)) for name in _SPLITS} | {"samples": samples}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Ledger":
        def unpacked(text: str) -> np.ndarray:
            rows = np.frombuffer(base64.b64decode(text), np.uint8).reshape(-1, _BYTES)
            return np.pad(rows, ((0, 0), (0, 8 - _BYTES))).view("<u8")[:, 0]

        hashes: dict[str, Any] = {name: unpacked(stored[name]) for name in _SPLITS}
        return cls(**hashes, samples=tuple(map(Sketch.from_json, stored["samples"])))
