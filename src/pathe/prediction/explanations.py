"""The paths that explain a triple, from its head to its tail, with how often the pattern of each one holds."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pathe.graph.graph import Graph, inverse
from pathe.models.protocol import Path
from pathe.prediction.patterns import Count, Patterns
from pathe.prediction.rows import as_edges, as_triples
from pathe.prediction.scoring import Scoring

PATHS = 3
"""The most paths shown for one triple."""
WEIGHED = 64
"""They are chosen among so many of the model's heaviest paths."""
PATTERNS = 6
"""Of those, only the paths of so many patterns are counted."""
DOUBT = 5
"""A pattern is credited as if it had so many more cases that fail, so that "1 of 1" does not beat "31 of 40"."""


@dataclass(frozen=True)
class Explanation:
    path: Path
    count: Count

    @property
    def merit(self) -> float:
        """The model's weight, by how often the pattern holds. A path through a hub joins many pairs and few facts."""
        return self.path.weight * (self.count.support + 0.1) / (self.count.cases + DOUBT)


@dataclass(frozen=True, eq=False)
class Explainer:
    scoring: Scoring

    @property
    def graph(self) -> Graph:
        """What the paths walk: the graph, followed by any derived relations and nodes."""
        return self.scoring.scorer.path_graph or self.scoring.graph

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.graph)

    def explain(
        self, triples: np.ndarray, from_head: np.ndarray, from_tail: np.ndarray, relations: np.ndarray | None
    ) -> list[list[Explanation]]:
        """The best paths for each of the [n, 3] triples, as it was scored.

        from_head, from_tail: bool [n], the ends that it was asked from. Asked from both, a path weighs the mean of its
        two weights, a missing one as 0. relations: bool, for each relation of `graph` whether a path may use it.
        """
        stated = self.scoring.graph.contains(triples)
        sides = from_head.astype(int) + from_tail
        found: list[dict[bytes, Path]] = [{} for _ in triples]
        for backward, asked in enumerate((from_head, from_tail)):
            rows = np.flatnonzero(asked)
            for row, paths in zip(rows, self._paths(triples[rows], bool(backward), relations), strict=True):
                for path in paths:
                    key = path.edges.tobytes()
                    before = found[row][key].weight if key in found[row] else 0
                    found[row][key] = replace(path, weight=float(before + path.weight / sides[row]))
        return [
            self._best(tuple(triple), list(paths.values()), known)
            for triple, paths, known in zip(triples.tolist(), found, stated.tolist(), strict=True)
        ]

    def _paths(self, triples: np.ndarray, backward: bool, relations: np.ndarray | None) -> list[list[Path]]:
        scoring = self.scoring
        edges = as_edges(triples, np.full(len(triples), backward), scoring.graph)
        stated = scoring.graph.contains(edges)
        # A scorer of the user's own need not take the argument.
        restriction = {} if relations is None else {"relations": relations}
        found: list[list[Path]] = [[] for _ in edges]
        for rows, hiding in (np.flatnonzero(stated), scoring.hiding), (np.flatnonzero(~stated), None):
            for batch in scoring.batches(len(rows)):
                walked = scoring.scorer.paths(edges[rows[batch]], hiding, WEIGHED, **restriction)
                for row, paths in zip(rows[batch], walked, strict=True):
                    found[row] = [self._turned(path) for path in paths] if backward else paths
        return found

    def _turned(self, path: Path) -> Path:
        edges = path.edges[::-1, ::-1].copy()
        edges[:, 1] = inverse(edges[:, 1], self.graph.num_relations)
        return replace(path, edges=edges)

    def _best(self, triple: tuple[int, int, int], paths: list[Path], stated: bool) -> list[Explanation]:
        # Only a path that returns to its start can repeat an entity, and with it an edge.
        if triple[0] == triple[2]:
            paths = [path for path in paths if not self._repeats_an_edge(path)]
        counts: dict[tuple[int, ...], Count] = {}
        uses: Counter[tuple[int, ...]] = Counter()
        merits = []
        for path in sorted(paths, key=lambda path: -path.weight):
            pattern = tuple(path.edges[:, 1].tolist())
            if pattern not in counts and len(counts) < PATTERNS:
                counts[pattern] = self._patterns.count(triple, pattern, stated)
            if pattern in counts:
                # A further path of one pattern tells the reader less than the first.
                uses[pattern] += 1
                explanation = Explanation(path, counts[pattern])
                merits.append((explanation.merit / uses[pattern], explanation))
        # A symmetric relation gives one path twice, with an arrow turned.
        best: dict[tuple[int, ...], Explanation] = {}
        for _, explanation in sorted(merits, key=lambda pair: -pair[0]):
            _, edge_types, targets = explanation.path.edges.T
            best.setdefault((*targets, *edge_types % self.graph.num_relations), explanation)
            if len(best) == PATHS:
                break
        return list(best.values())

    def _repeats_an_edge(self, path: Path) -> bool:
        return len(np.unique(as_triples(path.edges, self.graph), axis=0)) < len(path.edges)
