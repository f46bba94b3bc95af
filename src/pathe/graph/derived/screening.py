"""Which kinds of derived edge have anything to do with a graph's facts, by a permutation test that needs no model.

A kind passes if the entities that it joins have more neighbours or more relations in common than the same entities
paired at random. Shuffled descriptions and random attributes fail, and so cost a model nothing.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, eye_array

from pathe.graph.derived.augmenting import TEXT_KINDS, Encoder, joined_rows, kinds_in
from pathe.graph.derived.terms import cosines
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph

_LEAST_Z = 3.0
_FEWEST_PAIRS, _MOST_PAIRS = 100, 20_000
_SMALL_GRAPH = 1000
"""In entities. A kind with too few pairs to judge by passes in a small graph alone."""
_NEIGHBOURS = 32
"""An entity is compared by about this many of its neighbours at most."""


def informative_kinds(graph: Graph, kinds: Sequence[str], encoder: Encoder | None = None) -> tuple[str, ...]:
    """Those of the kinds that the graph's table gives, and that pass the test."""
    present = kinds_in(graph.table, kinds, encoder)
    if not graph.table or not present:
        return ()
    linked = np.flatnonzero(graph.degrees)
    entities = graph.table.rows["id"].replace_strict(graph.entities.gather(linked), linked, default=-1).to_numpy()
    profiles, is_small = _profiles(graph), len(linked) < _SMALL_GRAPH
    # People's names are alike, and so are their relations. Text must say more than what sort of thing an entity is.
    sorts = graph.counts.argmax(axis=1)

    def passes(kind: str, table: EntityTable) -> bool:
        pairs = entities[joined_rows(table, kind, encoder, entities >= 0)]
        return _passes(pairs, profiles, sorts if kind in TEXT_KINDS else np.zeros_like(sorts), is_small)

    return tuple(kind for kind in present if passes(kind, graph.table))


def _passes(pairs: np.ndarray, profiles: list[csr_array], groups: np.ndarray, is_small: bool) -> bool:
    """groups: [entities]. An entity is only swapped for another of its group."""
    rng = np.random.default_rng(0)
    pairs = pairs[rng.choice(len(pairs), min(len(pairs), _MOST_PAIRS), replace=False)]
    pairs = pairs[np.unique(np.sort(pairs, axis=1), axis=0, return_index=True)[1]]  # a pair and its reverse are one
    if len(pairs) < _FEWEST_PAIRS:
        return is_small
    pairs = pairs[np.argsort(groups[pairs[:, 0]], kind="stable")]
    order = np.lexsort([rng.random(len(pairs)), groups[pairs[:, 0]]])
    shuffled = np.stack([pairs[order, 0], pairs[:, 1]], axis=1)
    different = shuffled[:, 0] != shuffled[:, 1]
    gains = [cosines(profile, pairs[different]) - cosines(profile, shuffled[different]) for profile in profiles]
    return any(gain.mean() > _LEAST_Z * gain.std() / np.sqrt(len(gain)) for gain in gains)


def _profiles(graph: Graph) -> list[csr_array]:
    """Unit rows for each entity: of its edge types, and of itself with its neighbours, where a hub weighs less."""
    from sklearn.preprocessing import normalize  # slow to import

    count, degrees = graph.num_entities, graph.degrees
    sources = np.repeat(np.arange(count, dtype=np.int32), degrees)
    drawn = np.random.default_rng(0).random(len(sources)) * degrees[sources] < _NEIGHBOURS
    adjacent = csr_array((np.ones(drawn.sum(), bool), (sources[drawn], graph.targets[drawn])), shape=(count, count))
    around = (adjacent + eye_array(count, dtype=bool)) / np.sqrt(1.0 + degrees)
    return [csr_array(normalize(rows.tocsr())) for rows in (graph.counts.sign().astype(np.float32), around)]
