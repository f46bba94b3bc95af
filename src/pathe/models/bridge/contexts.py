"""What the bridge model reads of a graph: rows of relational context, and the entities that a step works with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from pathe.graph.graph import Graph, inverse
from pathe.graph.hiding import ANCHOR, ANSWER, Hiding
from pathe.kernels.bridge.layout import ABSENT, Edges, Pool, Queries
from pathe.kernels.digests import distinct_rows

NOBODY = np.empty(0, np.int32)

Cold = tuple[np.ndarray, np.ndarray]
"""What `Hiding.bundles` gives: for each query, the end that loses whole bundles, and their types."""


@dataclass(frozen=True, eq=False)
class Contexts:
    """A graph with one context row for each distinct context, so that equal entities cost once and tie exactly.

    The graph gains a last entity with no edge, the stranger, which training sets against answers that have none left.
    """

    edges: Edges
    counts: csr_array
    """int32 [rows, 2R]"""
    entities: np.ndarray | None = None
    """For a part of the graph, its sorted entities. The kernels know each by its place here."""

    @staticmethod
    def of(graph: Graph) -> "Contexts":
        return graph.derived(Contexts, lambda: _distinct_contexts(graph))

    def restricted(self, graph: Graph, entities: np.ndarray) -> "Contexts":
        """The edges between some entities alone. Contexts, and the sizes of bundles, stay those of the whole graph."""
        entities = np.unique(entities)
        part = graph.induced(entities[entities < graph.num_entities])
        kept, row = np.unique(self.edges.row[entities], return_inverse=True)
        counts, bundles = self.counts[kept], part.counts.tocoo()
        sizes = counts[row[bundles.row], bundles.col] if bundles.nnz else bundles.data
        return Contexts(edges_of(part, row, sizes), counts, entities)

    def _places(self, entities: np.ndarray) -> np.ndarray:
        return (entities if self.entities is None else np.searchsorted(self.entities, entities)).astype(np.int32)

    @cached_property
    def _popular(self) -> csr_array:
        """[2R, rows]: log1p of the number of edges of each type that end at the row's entities."""
        types = self.counts.shape[1]
        return log_counts(self.counts.T.tocsr()[inverse(np.arange(types), types // 2)])

    def pool(
        self,
        sample: np.ndarray,
        shift: np.ndarray,
        *,
        closed: bool = False,
        log_weight: np.ndarray | None = None,
        sharpness: float = 1.0,
        noise: np.ndarray | None = None,
    ) -> Pool:
        """A `Pool` over these rows. closed: reaching an entity outside the sample does not admit it."""
        allowed, sample = np.full(len(self.edges.row), not closed), self._places(sample)
        allowed[sample] = True
        return Pool(
            allowed=allowed,
            sample=sample,
            log_weight=np.zeros(len(sample), np.float32) if log_weight is None else log_weight.astype(np.float32),
            sharpness=float(sharpness),
            noise=np.zeros(1, np.float32) if noise is None else noise,
            shift=shift.astype(np.int32),
            popular_start=self._popular.indptr.astype(np.int32, copy=False),
            popular_row=self._popular.indices.astype(np.int32, copy=False),
            popularity=self._popular.data,
        )

    def open_queries(self, queries: np.ndarray) -> Queries:
        """[Q, 2] queries (anchor, type) on the whole graph."""
        anchors, types = np.array(queries.T, np.int32, order="C")
        nobody, no_type = np.full_like(anchors, ABSENT), np.zeros((len(anchors), self.counts.shape[1]), bool)
        own_row = np.stack([self.edges.row[anchors]] * 2, axis=1)
        own_popularity, pair_row = np.zeros(own_row.shape, np.float32), np.zeros(no_type.shape, np.int32)
        return Queries(anchors, types, nobody, no_type, nobody, no_type, own_row, own_popularity, pair_row)

    def answered_queries(
        self, graph: Graph, edges: np.ndarray, hidden: np.ndarray, cold: Cold | None = None
    ) -> tuple[Queries, csr_array]:
        """Queries for the [Q, 3] edges, and the 2Q context rows of their anchors and answers, which follow these.

        hidden: bool [Q, Y], from `hidden_types`. Hiding is per query, so a query sees what it would if its fact had
        been held out, whatever else is in the batch.
        """
        anchors, types, answers = np.array(edges.T, np.int32, order="C")
        count, back = len(edges), inverse(np.arange(2 * graph.num_relations), graph.num_relations)
        ends, bundles = cold or (np.zeros(count, np.int8), np.zeros_like(hidden))
        at_anchor, at_answer = bundles & (ends == ANCHOR)[:, None], bundles[:, back] & (ends == ANSWER)[:, None]
        own = graph.counts[np.concatenate([anchors, answers])].toarray()
        own -= np.concatenate([hidden, hidden[:, back]])
        own[np.concatenate([at_anchor, at_answer])] = 0

        places = np.arange(2 * count, dtype=np.int32)
        popularity = np.log1p(own[places, back[np.tile(types, 2)]], dtype=np.float32)
        own_row, own_popularity = (a.reshape(2, count).T.copy() for a in (self.counts.shape[0] + places, popularity))
        anchors, answers = self._places(anchors), self._places(answers)
        queries = Queries(
            anchor=anchors,
            type=types,
            answer=answers,
            hidden=hidden,
            cold=np.choose(ends, [np.full_like(anchors, ABSENT), anchors, answers]),
            cold_types=np.ascontiguousarray(at_anchor | at_answer),
            own_row=own_row,
            own_popularity=own_popularity,
            pair_row=np.zeros(hidden.shape, np.int32),
        )
        return queries, csr_array(own)


def hidden_types(graph: Graph, edges: np.ndarray, hiding: Hiding | None) -> np.ndarray:
    """bool [Q, Y]: for each of the [Q, 3] edges, the edges from its anchor to its answer that are hidden."""
    hidden = np.zeros((len(edges), 2 * graph.num_relations), bool)
    if hiding is not None:
        hidden[hiding.edges(graph, edges)] = True
    return hidden


def log_counts(counts: csr_array) -> csr_array:
    return csr_array((np.log1p(counts.data, dtype=np.float32), counts.indices, counts.indptr), shape=counts.shape)


def edges_of(graph: Graph, row: np.ndarray, sizes: np.ndarray | None = None) -> Edges:
    """The graph's arrays for the kernels. `row` may go on past the graph's entities, for others with no edge."""
    counts = graph.counts
    first_bundle = np.pad(counts.indptr, (0, len(row) - graph.num_entities), mode="edge")
    bundles = counts.indices, graph.bundle_starts, counts.data if sizes is None else sizes
    return Edges(*(np.require(array, np.int32, ["C", "W"]) for array in (first_bundle, *bundles, graph.targets, row)))


def _distinct_contexts(graph: Graph) -> Contexts:
    counts = vstack([graph.counts, csr_array((1, graph.counts.shape[1]), dtype=np.int32)], format="csr")
    counts, row = distinct_rows(counts)
    return Contexts(edges_of(graph, row), counts)


def sample_entities(graph: Graph, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """About `size` entities drawn by degree, and the stranger; and the log of how many entities each stands for."""
    if graph.num_entities <= size:
        sample, chance = np.arange(graph.num_entities), np.ones(graph.num_entities)
    else:
        sample = np.unique(graph.targets[rng.integers(len(graph.targets), size=size)])
        chance = -np.expm1(size * np.log1p(-graph.degrees[sample] / (len(graph.targets) + 1)))
    # Hiding strips an answer of its only edge, and a model would learn that the one bare entity is always right. So
    # the stranger stands for every entity that could be stripped like that.
    leaves = graph.derived("leaves", lambda: max(1, int((graph.degrees <= 2).sum())))
    return np.append(sample, graph.num_entities), np.append(-np.log(chance), np.log(leaves))


def surroundings(graph: Graph, edges: np.ndarray, steps: int, walks: int, rng: np.random.Generator) -> np.ndarray:
    """The entities on random walks from the anchors of the [Q, 3] edges. No walk steps between anchor and answer."""
    anchor, answer = np.repeat(edges[:, 0], walks), np.repeat(edges[:, 2], walks)
    visited = [anchor]
    for _ in range(steps):
        here = visited[-1]
        there = graph.targets[graph.bundle_starts[graph.counts.indptr[here]] + rng.integers(graph.degrees[here])]
        barred = (here == anchor) & (there == answer) | (here == answer) & (there == anchor)
        visited.append(np.where(barred, here, there))
    return np.concatenate(visited)
