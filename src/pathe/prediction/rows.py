"""Results by id, before they get their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathe.graph.graph import Graph, directed


@dataclass(frozen=True, eq=False)
class Rows:
    """Plain arrays, since one step on a frame takes as long as a small query."""

    triples: np.ndarray
    """[n, 3]"""
    columns: dict[str, np.ndarray]
    """[n] each."""

    def __len__(self) -> int:
        return len(self.triples)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def take(self, places: np.ndarray | slice) -> "Rows":
        return Rows(self.triples[places], {name: values[places] for name, values in self.columns.items()})

    def with_columns(self, **columns: np.ndarray) -> "Rows":
        return Rows(self.triples, self.columns | columns)

    def drop(self, name: str) -> "Rows":
        return Rows(self.triples, {own: values for own, values in self.columns.items() if own != name})


def concat(parts: Sequence[Rows]) -> Rows:
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0].columns}
    return Rows(np.concatenate([part.triples for part in parts]), columns)


def as_triples(edges: np.ndarray, graph: Graph) -> np.ndarray:
    """[n, 3] directed edges as the triples that they state."""
    backward = edges[:, 1:2] >= graph.num_relations
    return np.where(backward, edges[:, ::-1] - np.array([0, graph.num_relations, 0]), edges)


def as_edges(triples: np.ndarray, backward: np.ndarray, graph: Graph) -> np.ndarray:
    """[n, 3] triples as directed edges, which start at the tail where `backward` is set."""
    return directed(triples, graph.num_relations)[np.arange(len(triples)) + len(triples) * backward]
