"""Graphs that are made up for pretraining, with kinds of structure that the real sources lack.

Each function returns int [n, 3] triples, which may repeat. No generator imitates a benchmark's sizes or relations.
"""

import numpy as np
from scipy.sparse import coo_array, csr_array

_MOST_FACTS = 8000
"""Of one relation."""


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def block_model(rng: np.random.Generator) -> np.ndarray:
    """A small, dense graph, in which two entities' hidden traits decide the relations between them."""
    entities, relations = int(log_uniform(rng, 50, 260)), int(log_uniform(rng, 4, 50))
    heads, tails = np.divmod(np.arange(entities * entities), entities)
    cells = np.zeros(len(heads), int)
    if rng.random() < 0.5:
        # Traits that compose, as the points of a cycle do: only the difference between the ends counts.
        for size in rng.integers(2, 7, size=rng.integers(1, 4)):
            trait = rng.integers(size, size=entities)
            cells = cells * size + (trait[tails] - trait[heads]) % size
        for end in (heads, tails):
            if rng.random() < 0.5:
                cells = cells * 2 + rng.integers(2, size=entities)[end]
        frequency = rng.dirichlet(np.ones(relations))
        labels = rng.choice(relations, cells.max() + 1, p=frequency)[cells]
        labels = np.where(rng.random(len(labels)) < rng.uniform(0, 0.25), rng.permutation(labels), labels)
        triples = np.stack([heads, labels, tails], axis=1)
    else:
        # A hierarchy of classes. A relation joins every entity under some classes to every entity under others.
        parents = [
            int(rng.integers(max(0, entity - 12), entity)) if entity > 3 else entity for entity in range(entities)
        ]
        under = np.eye(entities, dtype=bool)
        for entity in reversed(range(entities)):
            under[parents[entity]] |= under[entity]
        weights = np.minimum(under.sum(1), entities / 5) * (under.sum(1) < entities / 2) + 1e-3
        parts = [np.insert(np.argwhere(under.T), 1, 0, axis=1)]
        for relation in range(1, relations):
            for domain, range_ in rng.choice(entities, (rng.integers(1, 5), 2), p=weights / weights.sum()):
                parts.append(np.insert(np.argwhere(under[domain, :, None] & under[range_]), 1, relation, axis=1))
        triples = np.concatenate(parts)
    kept = rng.random(len(triples)) < min(rng.uniform(0.3, 1), 20_000 / len(triples))
    return triples[kept & (triples[:, 0] != triples[:, 2])]


class _World:
    """Typed entities with hidden positions and popularity, and the relations made so far."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        sizes = [int(log_uniform(rng, 150, 1500))] + [int(log_uniform(rng, 10, 1200)) for _ in range(rng.integers(6))]
        self.types = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
        self.size, dimensions = sum(sizes), int(rng.integers(2, 12))
        centres = rng.normal(size=(int(log_uniform(rng, 4, 100)), dimensions))
        positions = centres[rng.integers(len(centres), size=self.size)]
        self.positions = positions + rng.uniform(0.1, 1) * rng.normal(size=positions.shape)
        self.popularity = rng.normal(size=self.size)
        self.relations: list[tuple[int, int, csr_array]] = []
        """(the type of its heads, the type of its tails, its pairs)"""

    def add(self, domain: int, range_: int, heads: np.ndarray, tails: np.ndarray) -> None:
        kept = self.rng.permutation(np.flatnonzero(heads != tails))[:_MOST_FACTS]
        pairs = coo_array((np.ones(len(kept), np.float32), (heads[kept], tails[kept])), shape=(self.size,) * 2).tocsr()
        if domain == range_ and self.rng.random() < 0.3:
            pairs = pairs + pairs.T
        self.relations.append((domain, range_, pairs.sign()))

    def add_by_nearness(self) -> None:
        """Heads choose tails that are near them and popular: tastes, citations, categories and look-alikes."""
        rng = self.rng
        domain, range_ = rng.integers(len(self.types), size=2)
        heads, tails = (
            ids[rng.random(len(ids)) < rng.uniform(0.2, 1.5)] for ids in (self.types[domain], self.types[range_])
        )
        if not len(heads) or not len(tails):
            return
        space = self.positions * (rng.random(self.positions.shape[1]) < 0.8)
        space = space + log_uniform(rng, 0.02, 0.7) * rng.normal(size=space.shape)
        nearness = 2 * space[heads] @ space[tails].T - np.square(space[tails]).sum(1)
        popularity = rng.uniform(0, 1.5) * (self.popularity[tails] + rng.uniform(0, 1) * rng.normal(size=len(tails)))
        keys = log_uniform(rng, 1, 40) * nearness / space.shape[1] + popularity + rng.gumbel(size=nearness.shape)
        keys[heads[:, None] == tails] = -np.inf
        activity = rng.uniform(0, 1) * (self.popularity[heads] + rng.normal(size=len(heads)))
        wanted = np.ceil(log_uniform(rng, 1, 12) * np.exp(activity)) if rng.random() < 0.7 else np.ones(len(heads))
        best = np.argsort(-keys, axis=1)[:, : max(1, len(tails) // 3)]
        rows, places = np.nonzero(np.arange(best.shape[1]) < wanted[:, None])
        self.add(domain, range_, heads[rows], tails[best[rows, places]])

    def _chain(self, domain: int) -> tuple[int, csr_array]:
        """The range and the random-walk weights of one to three relations in a row."""
        rng, walk = self.rng, None
        for _ in range(rng.choice([1, 2, 3], p=[0.15, 0.55, 0.3])):
            steps = [(end, pairs) for start, end, pairs in self.relations if start == domain]
            steps += [(start, pairs.T) for start, end, pairs in self.relations if end == domain]
            domain, step = steps[rng.integers(len(steps))]
            step = csr_array(step / np.maximum(step.sum(axis=1), 1)[:, None])
            walk = step if walk is None else walk @ step
        return domain, walk

    def add_by_rules(self) -> None:
        """A relation that some chains of the others imply, each with its own confidence."""
        rng = self.rng
        domain = self.relations[rng.integers(len(self.relations))][rng.integers(2)]
        chains = [self._chain(domain) for _ in range(rng.integers(1, 5))]
        range_ = chains[0][0]
        weights = sum(rng.random() * walk for end, walk in chains if end == range_).tocoo()  # type: ignore[union-attr]
        if not weights.nnz:
            return
        chances = weights.data ** rng.uniform(0.3, 2)
        wanted = log_uniform(rng, 0.3, 8) * len(self.types[domain])
        kept = rng.random(len(chances)) < np.minimum(chances * wanted / chances.sum(), rng.uniform(0.4, 1))
        heads, tails = weights.row[kept], weights.col[kept]
        tails = np.where(rng.random(len(tails)) < rng.uniform(0, 0.3), rng.permutation(tails), tails)
        self.add(domain, range_, heads, tails)


def typed_world(rng: np.random.Generator) -> np.ndarray:
    """A sparse graph of several types. Some relations follow hidden positions, and the others follow from those."""
    world, relations, ruled = _World(rng), int(log_uniform(rng, 1, 30)), rng.uniform(0, 0.7)
    while len(world.relations) < relations:
        if len(world.relations) > 1 and rng.random() < ruled:
            world.add_by_rules()
        else:
            world.add_by_nearness()
    parts = [
        np.insert(np.transpose(pairs.nonzero()), 1, label, axis=1)
        for label, (_, _, pairs) in enumerate(world.relations)
    ]
    triples = np.concatenate(parts)
    return triples[rng.random(len(triples)) < rng.uniform(0.5, 1)]
