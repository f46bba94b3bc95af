"""A calibrator bound to a graph. Shapes: Q queries, N entities, n answers or triples."""

import numpy as np
import torch
from torch import Tensor

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.threads import one_thread
from pathe.models.confidence.calibrator import Calibrator, both_ways_logits
from pathe.models.confidence.evidence import Evidence, hidden_evidence, open_evidence


class Confidence:
    """Confidences from a scorer's raw scores, which must have been asked for all entities, and are left as they are."""

    def __init__(self, calibrator: Calibrator, graph: Graph, hiding: Hiding | None = None) -> None:
        """hiding: the one that `Scorer.scores_without` is given."""
        self.calibrator, self.graph, self.hiding = calibrator, graph, hiding or Hiding()
        self._offsets = calibrator.offset_table(graph.relations)

    def of_answers(self, queries: np.ndarray, scores: Tensor, owners: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """[n] for new answers[i] to queries[owners[i]], given the [Q, N] scores of the [Q, 2] queries."""
        return self._one_way(open_evidence(self.graph, queries, scores, owners, answers))

    def of_edges(self, edges: np.ndarray, scores: Tensor) -> np.ndarray:
        """[n] for [n, 3] edges as answers to their queries, given their [n, N] scores with each one hidden."""
        return self._one_way(hidden_evidence(self.graph, edges, scores, self.hiding))

    def of_triples(self, triples: np.ndarray, scores: Tensor) -> np.ndarray:
        """[n] for [n, 3] triples, given the [2n, N] scores of their `directed` edges with each one hidden."""
        evidence = hidden_evidence(self.graph, directed(triples, self.graph.num_relations), scores, self.hiding)
        with one_thread():
            logits = both_ways_logits(self.calibrator.both_ways, self.calibrator.ends(evidence, self._offsets))
            return (logits + torch.from_numpy(self._offsets[2, triples[:, 1]])).sigmoid().numpy()

    def _one_way(self, evidence: Evidence) -> np.ndarray:
        with one_thread():
            return self.calibrator.answer_logits(evidence, self._offsets).sigmoid().numpy()
