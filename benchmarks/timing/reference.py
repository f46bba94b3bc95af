"""PyKEEN's models as references: how they are set up, and the ranking and training of a sample."""

from contextlib import redirect_stderr
from dataclasses import dataclass
from io import StringIO
from typing import Any

import numpy as np
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ComplEx, NodePiece
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory

from pathe.graph.graph import Graph

NODEPIECES = {
    "NodePiece, 2 tokens, mean": (NodePiece, {}),
    "NodePiece, 12 tokens, MLP": (NodePiece, {"num_tokens": 12, "aggregation": "mlp"}),
}
"""Its cost depends on its form: PyKEEN's defaults, and more tokens under an MLP."""
MODELS = {"ComplEx": (ComplEx, {}), **NODEPIECES}
WIDTH, BATCH, NEGATIVES = 64, 256, 99


def factory(graph: Graph, triples: np.ndarray) -> CoreTriplesFactory:
    ids = torch.tensor(triples).long()
    return CoreTriplesFactory(ids, graph.num_entities, graph.num_relations, create_inverse_triples=True)


def evaluate(model: Any, triples: np.ndarray, *facts: np.ndarray) -> float:
    """The realistic MRR of both sides of the triples, filtered by `facts`."""
    asked, *known = (torch.tensor(part).long() for part in (triples, *facts))
    found = RankBasedEvaluator().evaluate(
        model, asked, batch_size=BATCH, additional_filter_triples=known, use_tqdm=False
    )
    return found.get_metric("both.realistic.inverse_harmonic_mean_rank")


@dataclass(frozen=True)
class Reference:
    """One of MODELS on a graph."""

    model: Any
    graph: Graph

    @classmethod
    def of(cls, name: str, graph: Graph) -> "Reference":
        kind, form = MODELS[name]
        with redirect_stderr(StringIO()):  # the tokeniser's progress bar
            model = kind(triples_factory=factory(graph, graph.triples), embedding_dim=WIDTH, random_seed=0, **form)
        return cls(model, graph)

    def train(self, count: int) -> None:
        """One epoch of sLCWA on a sample. PyKEEN trains each triple and its inverse; that counts as one."""
        sample = factory(self.graph, np.random.default_rng(0).choice(self.graph.triples, count, replace=False))
        loop = SLCWATrainingLoop(
            model=self.model,
            triples_factory=sample,
            negative_sampler_kwargs={"num_negs_per_pos": NEGATIVES},
            automatic_memory_optimization=False,
        )
        loop.train(sample, num_epochs=1, batch_size=BATCH, use_tqdm=False, pin_memory=False)
