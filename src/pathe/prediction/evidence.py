"""What the graph holds on a triple besides the triple itself, so that thin evidence is not read as "false"."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from pathe.prediction.scoring import Scoring


class Evidence:
    def __init__(self, scoring: Scoring) -> None:
        self.scoring, graph = scoring, scoring.graph
        heads, _, tails = graph.triples[graph.triples[:, 0] != graph.triples[:, 2]].T
        one_way = csr_array((np.ones(len(heads), bool), (heads, tails)), shape=(graph.num_entities,) * 2)
        self.adjacency = (one_way + one_way.T).tocsr()
        self.neighbours = np.diff(self.adjacency.indptr).astype(np.int64)
        self.two_step_walks = self.adjacency @ self.neighbours

    def columns(self, triples: np.ndarray) -> dict[str, np.ndarray]:
        """For [n, 3] triples; a stated one on the graph less that fact and its twins.

        head_degree, tail_degree: the other facts at each entity. path_found: whether at most three facts, of any
        relation and direction, lead from the head to the tail.
        """
        graph, hiding = self.scoring.graph, replace(self.scoring.hiding, every_link=False)
        hidden, found = np.zeros(len(triples), np.int32), np.zeros(len(triples), bool)
        for batch in self.scoring.batches(len(triples)):
            part = triples[batch]
            hidden[batch] = np.bincount(hiding.edges(graph, part)[0], minlength=len(part)) * graph.contains(part)
            links = np.bincount(graph.links(part[:, 0], part[:, 2])[0], minlength=len(part))
            found[batch] = (links > hidden[batch]) | self._detours(part[:, 0], part[:, 2])
        return {
            "head_degree": graph.degrees[triples[:, 0]] - hidden,
            "tail_degree": graph.degrees[triples[:, 2]] - hidden,
            "path_found": found,
        }

    def _detours(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Whether one or two other entities connect each pair."""
        # Two steps are taken from the cheaper end, and never along the pair's own link, which may lead to a hub.
        from_head = self.two_step_walks[heads] - self.neighbours[tails]
        from_tail = self.two_step_walks[tails] - self.neighbours[heads]
        starts, ends = np.where(from_head > from_tail, (tails, heads), (heads, tails))
        first, last = self._around(starts, but=ends), self._around(ends, but=starts)
        found = (first * last).sum(axis=1) > 0
        rest = np.flatnonzero(~found)
        found[rest] = ((first[rest] @ self.adjacency) * last[rest]).sum(axis=1) > 0
        return found

    def _around(self, entities: np.ndarray, but: np.ndarray) -> csr_array:
        rows = self.adjacency[entities]
        rows.data &= rows.indices != np.repeat(but, np.diff(rows.indptr))
        rows.eliminate_zeros()
        return rows
