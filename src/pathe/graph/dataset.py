"""A context graph with the triples that were held out of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from pathe.graph.graph import Graph


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Entities are numbered training first, then those new in valid, then those new in test, each by sorted label.

    So nothing that training reads depends on the test triples.
    """

    train: Graph
    """The training triples, over the training entities alone."""
    valid: np.ndarray
    """int32 [n, 3], distinct, sorted and not in train."""
    test: np.ndarray
    """int32 [n, 3], distinct, sorted and not in train."""
    entities: pl.Series
    """The labels of every split's entities; those of `train` come first."""
    inference: "Dataset | None" = None
    """For an inductive benchmark, the graph to rank on: entities of its own, and any new relations last."""

    @cached_property
    def context(self) -> Graph:
        """The training triples over the entities of every split."""
        if len(self.entities) == self.train.num_entities:
            return self.train
        return replace(self.train, entities=self.entities)

    @property
    def splits(self) -> dict[str, np.ndarray]:
        """The triples of train, valid and test, by name."""
        return {"train": self.train.triples, "valid": self.valid, "test": self.test}
