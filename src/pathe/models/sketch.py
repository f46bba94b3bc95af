"""A fixed-size trace of the triples that a model was trained on, to keep them out of its evaluations."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pathe.graph.graph import Graph

SAMPLE_SIZE = 4096
TELLING = 5
"""A graph counts as unrelated to a set if the sample holds none of its facts, where it would hold this many."""


def _label_hashes(labels: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join(hashlib.blake2b(label.encode(), digest_size=8).digest() for label in labels), "<u8")


def triple_hashes(graph: Graph, triples: np.ndarray) -> np.ndarray:
    """uint64 [n]: a hash of the labels of each of the [n, 3] triples, the same on every machine."""
    entities = graph.derived("label hashes", lambda: _label_hashes(graph.entities.to_list()))
    hashes = np.zeros(len(triples), "<u8")
    for table, ids in zip((entities, _label_hashes(graph.relations), entities), triples.T, strict=True):
        hashes = (hashes ^ table[ids]) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes


@dataclass(frozen=True)
class Sketch:
    digest: str
    """Of the whole set, whatever the order and the numbering."""
    sample: bytes
    """The smallest hashes, which are a uniform sample of the set."""

    @classmethod
    def of(cls, graph: Graph, size: int | None = None) -> "Sketch":
        """size: of the sample, if it is to be larger than usual."""
        size = max(size or 0, SAMPLE_SIZE)

        def build() -> Sketch:
            hashes = np.sort(triple_hashes(graph, graph.triples))
            return cls(hashlib.sha256(hashes.data).hexdigest(), hashes[:size].tobytes())

        return graph.derived(("sketch", size), build)

    @classmethod
    def from_json(cls, stored: dict[str, str]) -> "Sketch":
        return cls(stored["digest"], base64.b64decode(stored["sample"]))

    def to_json(self) -> dict[str, str]:
        return {"digest": self.digest, "sample": base64.b64encode(self.sample).decode()}

    @property
    def coverage(self) -> float:
        """The chance that a triple of the set is in the sample."""
        hashes = np.frombuffer(self.sample, "<u8")
        return 1.0 if len(hashes) < SAMPLE_SIZE else int(hashes[-1]) / 2**64

    def may_overlap(self, graph: Graph) -> bool:
        """Whether the graph shares a triple with the set, or is too small to tell."""
        return len(graph.triples) * self.coverage < TELLING or bool(self.recognises(graph, graph.triples).any())

    def share_of(self, graph: Graph, triples: np.ndarray) -> float | None:
        """The share of the [n, 3] triples that are in the set, among those that the sample would hold if they were."""
        hashes = triple_hashes(graph, triples)
        telling = hashes[hashes <= self.coverage * 2.0**64]
        return float(np.isin(telling, np.frombuffer(self.sample, "<u8")).mean()) if len(telling) else None

    def recognises(self, graph: Graph, triples: np.ndarray) -> np.ndarray:
        """bool [n]: True for a triple that is certainly in the set. Of a large set, only the sample is recognised."""
        return np.isin(triple_hashes(graph, triples), np.frombuffer(self.sample, "<u8"))
