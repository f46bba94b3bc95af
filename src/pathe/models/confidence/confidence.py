"""A calibrator bound to a graph. Shapes: Q queries, N entities, n edges or triples, E columns of evidence."""

import numpy as np
import torch
from torch import Tensor

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.threads import one_thread
from pathe.models.confidence.calibrator import Calibrator, both_ways_logits
from pathe.models.confidence.evidence import Evidence, hidden_evidence, open_evidence


class Confidence:
    """First take each edge's evidence from a scorer's raw scores of all entities, then judge it one way or both."""

    def __init__(self, calibrator: Calibrator, graph: Graph, hiding: Hiding | None = None) -> None:
        """hiding: the one that `Scorer.scores_without` is given."""
        self.calibrator, self.graph, self.hiding = calibrator, graph, hiding or Hiding()
        self._offsets = calibrator.offset_table(graph.relations)

    def open_evidence(self, queries: np.ndarray, scores: Tensor, owners: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """[n, E] for new answers[i] to queries[owners[i]], given the [Q, N] scores of the [Q, 2] queries."""
        return open_evidence(self.graph, queries, scores, owners, answers).rows()

    def hidden_evidence(self, edges: np.ndarray, scores: Tensor) -> np.ndarray:
        """[n, E] for [n, 3] edges, stated or not, given their [n, N] `scores_without`."""
        return hidden_evidence(self.graph, edges, scores, self.hiding).rows()

    def one_way(self, edges: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        """[n] confidences of [n, 3] edges as answers. Within a query, they never fall as the score rises."""
        return self._one_way(Evidence.of(edges, evidence))

    def both_ways(self, triples: np.ndarray, from_head: np.ndarray, from_tail: np.ndarray) -> np.ndarray:
        """[n] confidences of [n, 3] triples, from the evidence of asking for their tails and for their heads."""
        evidence = Evidence.of(directed(triples, self.graph.num_relations), np.concatenate([from_head, from_tail]))
        with one_thread():
            logits = both_ways_logits(self.calibrator.both_ways, self.calibrator.ends(evidence, self._offsets))
            return (logits + torch.from_numpy(self._offsets[2, triples[:, 1]])).sigmoid().numpy()

    def of_answers(self, queries: np.ndarray, scores: Tensor, owners: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """[n]: `one_way` of the `open_evidence`."""
        return self._one_way(open_evidence(self.graph, queries, scores, owners, answers))

    def _one_way(self, evidence: Evidence) -> np.ndarray:
        with one_thread():
            return self.calibrator.answer_logits(evidence, self._offsets).sigmoid().numpy()
