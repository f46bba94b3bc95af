"""What a sample of each relation's facts shows: the other edges, and the paths of two steps, between their ends.

The sample follows from the graph's structure and not from its labels, so renaming changes nothing.
Shapes: Y edge types, Q queries.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathe.graph.graph import Graph, inverse, spans
from pathe.kernels.bridge.layout import ABSENT, Edges
from pathe.kernels.bridge.rules import Rules, count_bodies, neighbours_of, short_paths, withdraw
from pathe.kernels.digests import digests
from pathe.kernels.grouping import grouped

FEWEST_FACTS, MOST_FACTS = 32, 512
"""A relation's sample has the most facts, or fewer where reading their ends would take over `_EDGES_READ` edges."""
_EDGES_READ = 1 << 16
_LARGEST_DEGREE = 4096
"""A fact between two entities of higher degree is never in the sample."""
_CACHE_BYTES = 1 << 28
_NEVER = np.iinfo(np.uint64).max


@dataclass(frozen=True)
class Mined:
    """Of one edge type."""

    sampled: int
    """Facts."""
    overlap: np.ndarray
    """float32 [Y]: how many of them also have an edge of each type."""
    keys: np.ndarray
    """Its rules, sorted."""
    hits: np.ndarray
    """float32: each rule's paths between the ends of sampled facts."""
    bodies: np.ndarray
    """float32: each rule's paths in the whole graph."""


class Withheld(NamedTuple):
    """Pairs of entities whose edges are hidden from a query, and so must not count for it."""

    query: np.ndarray  # [n]
    ends: np.ndarray  # int32 [n, 2]
    types: np.ndarray  # bool [n, Y] the hidden edges, from the first end to the second


class Miner:
    """Mines a relation when it is first asked for."""

    def __init__(self, graph: Graph, edges: Edges, sizes: np.ndarray) -> None:
        """sizes: [Y], the number of edges of each type."""
        self.graph, self.edges, self.sizes, self.types = graph, edges, sizes, len(sizes)
        self.neighbours = neighbours_of(edges, self.types)
        self.fact_start, self.facts = grouped(np.ascontiguousarray(graph.triples[:, 1]), graph.num_relations)
        by_type = graph.counts.tocsc()
        self.owners = by_type.indptr.astype(np.int32), np.stack([by_type.indices, by_type.data], axis=1, dtype=np.int32)
        self.colours = _colours(graph, edges, sizes)
        self.last_turn = np.zeros(graph.num_relations, np.uint64)
        self.mined: dict[int, Mined] = {}
        self.cached_bytes = 0

    def rules(self, asked: np.ndarray, withheld: Withheld | None) -> tuple[Rules, np.ndarray]:
        """For [Q] query types, their rules, and [Q, Y] an estimate of how many of their edges overlap each type."""
        mined = self._mined(asked)
        lengths = np.array([len(part.keys) for part in mined])
        span = np.stack([np.cumsum(lengths) - lengths, np.cumsum(lengths)], axis=1)
        keys = np.concatenate([part.keys for part in mined])
        hits = np.concatenate([part.hits for part in mined])
        bodies = np.concatenate([part.bodies for part in mined])
        overlap = np.stack([part.overlap for part in mined])
        sampled = np.array([part.sampled for part in mined], np.float32)
        sizes = self.sizes[asked].astype(np.float32)
        if withheld is not None:
            withdraw(span, keys, hits, *self._withdraw(asked, withheld, sampled, sizes, overlap))
        scale = sizes / np.maximum(sampled, 1)
        # The factor and the constants shrink what rests on few cases.
        confidence = np.minimum(hits * np.repeat(scale, lengths) / (bodies + 5), 1) * hits / (hits + 1)
        recall = np.minimum(hits / np.repeat(sampled + 2, lengths), 1)
        overlap[np.arange(len(asked)), asked] = 0
        return Rules(span, keys, confidence, recall), overlap.clip(0) * scale[:, None]

    def _turns(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """uint64: the facts with the lowest turns are sampled. Both directions of a pair have the same."""
        turns = (self.colours[first] + self.colours[second]) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(1)
        degrees = self.graph.degrees
        return np.where(np.minimum(degrees[first], degrees[second]) > _LARGEST_DEGREE, _NEVER, turns)

    def _in_sample(self, asked: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self._turns(first, second) < self.last_turn[asked % self.graph.num_relations]

    def _sample(self, relation: int) -> np.ndarray:
        """int32 [n, 2]: the heads and tails of the relation's sample."""
        facts = self.facts[self.fact_start[relation] : self.fact_start[relation + 1]]
        ends = self.graph.triples[facts, ::2]
        turns = self._turns(*ends.T)
        reading = self.graph.degrees[ends].min(axis=1).sum() / max(len(ends), 1)
        count = int(np.clip(_EDGES_READ / max(reading, 1), FEWEST_FACTS, MOST_FACTS))
        readable = turns[turns < _NEVER]
        last = np.partition(readable, count)[count] + np.uint64(1) if len(readable) > count else _NEVER
        self.last_turn[relation] = last
        return ends[turns < last]

    def _turned(self, keys: np.ndarray) -> np.ndarray:
        """The rules of the inverse type."""
        first, second = np.divmod(keys, self.types)
        return self._back(second) * self.types + self._back(first)

    def _back(self, types: np.ndarray) -> np.ndarray:
        return inverse(types, self.types // 2)

    def _mined(self, asked: np.ndarray) -> list[Mined]:
        if self.cached_bytes > _CACHE_BYTES:
            self.mined, self.cached_bytes = {}, 0
        mined, count = self.mined, self.graph.num_relations
        missing = sorted({edge_type % count for edge_type in asked.tolist() if edge_type not in mined})
        found = []
        for relation in missing:
            ends = self._sample(relation)
            _, first, middle, second = short_paths(self.neighbours, self.types, ends).T
            direct = middle == ABSENT
            keys, paths = np.unique(first[~direct].astype(np.int64) * self.types + second[~direct], return_counts=True)
            overlap = np.bincount(first[direct], minlength=self.types).astype(np.float32)
            found.append((len(ends), overlap, keys, paths.astype(np.float32)))
        if found:
            # Rules that begin alike are counted in one pass, whichever relations they belong to.
            every_key = np.unique(np.concatenate([keys for _, _, keys, _ in found]))
            every_body = count_bodies(self.edges, self.types, *self.owners, every_key)
        for relation, (sampled, overlap, keys, hits) in zip(missing, found, strict=True):
            bodies, turned = every_body[np.searchsorted(every_key, keys)], self._turned(keys)
            order = np.argsort(turned)
            mined[relation] = Mined(sampled, overlap, keys, hits, bodies)
            mined[relation + count] = Mined(sampled, np.roll(overlap, count), turned[order], hits[order], bodies[order])
            self.cached_bytes += 2 * (overlap.nbytes + 2 * keys.nbytes)
        return [mined[edge_type] for edge_type in asked.tolist()]

    def _withdraw(
        self, asked: np.ndarray, withheld: Withheld, sampled: np.ndarray, sizes: np.ndarray, overlap: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take the withheld facts out of the three counts, and return (query, key) of each hit that goes with them."""
        pair, first, middle, second = short_paths(self.neighbours, self.types, withheld.ends).T.astype(np.int64)
        types, (heads, tails), direct = asked[withheld.query], withheld.ends.T, middle == ABSENT
        keys, in_sample = first * self.types + second, self._in_sample(types, heads, tails)
        lost = []

        # A fact of the asked type between the two ends, in either direction, loses its own paths.
        for backward, edges in enumerate(([heads, types, tails], [tails, types, heads])):
            stated = self.graph.contains(np.stack(edges, axis=1)) & ((heads != tails) | (not backward))
            counted = (stated & in_sample)[pair]
            np.subtract.at(sizes, withheld.query[stated], 1)
            np.subtract.at(sampled, withheld.query[stated & in_sample], 1)
            links, paths = counted & direct, counted & ~direct
            link_types = self._back(first[links]) if backward else first[links]
            np.subtract.at(overlap, (withheld.query[pair[links]], link_types), 1)
            lost.append((pair[paths], self._turned(keys[paths]) if backward else keys[paths]))

        # Another fact of that type loses the paths that take a hidden edge. It is a side of a triangle on that edge.
        own, reverse = types[pair], self._back(types[pair])
        sides = np.flatnonzero(~direct & ((first == own) | (first == reverse) | (second == own) | (second == reverse)))
        hidden_pair, hidden_type = withheld.types.nonzero()
        places, picks = spans(*np.searchsorted(hidden_pair, [pair[sides], pair[sides] + 1]))
        path, hidden = sides[places], hidden_type[picks]
        pair, first, middle, second, own, reverse = (a[path] for a in (pair, first, middle, second, own, reverse))
        for end, side, key in (
            (heads, first, hidden * self.types + self._back(second)),
            (tails, self._back(second), self._back(hidden) * self.types + first),
        ):
            counted = self._in_sample(own, end[pair], middle)
            outward, inward = counted & (side == own), counted & (side == reverse)
            lost += [(pair[outward], key[outward]), (pair[inward], self._turned(key[inward]))]
        pairs, keys = np.concatenate(lost, axis=1)
        return withheld.query[pairs].astype(np.int64), keys


def _colours(graph: Graph, edges: Edges, sizes: np.ndarray) -> np.ndarray:
    """uint64 [entities]: a hash of an entity's surroundings that reads no id, as in a Weisfeiler-Leman test."""
    counts = graph.counts
    colours = digests(counts.indptr, counts.data, sizes[counts.indices].astype(np.int32))
    starts = edges.bundle_start[counts.indptr]
    for _ in range(2):
        around = colours.astype(np.int32)[edges.target]
        colours = colours + digests(starts, around, around)
    return colours
