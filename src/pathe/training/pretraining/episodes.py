"""Episodes: the small graphs that pretraining goes through, each a part of a real graph or a generated one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.graph.mirrors import find_mirrors, find_twins, twin_groups
from pathe.graph.numbering import distinct
from pathe.training.pretraining.generated import block_model, log_uniform, typed_world

_MOST_TRIPLES = 30_000
_FEWEST_TARGETS = 200
_COLD_SHARE = 0.04
_UNTIDY_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Episode:
    graph: Graph
    targets: np.ndarray
    """[n, 3]: the triples that may be asked. Each of their entities has another fact."""
    hiding: Hiding


def draw_episode(sources: Sequence[Graph], generated_share: float, rng: np.random.Generator) -> Episode:
    while True:
        if rng.random() < generated_share:
            triples = block_model(rng) if rng.random() < 0.25 else typed_world(rng)
        else:
            # A source with more relations has more to teach.
            weights = np.array([source.num_relations for source in sources]) ** 0.3
            triples = _part(sources[rng.choice(len(sources), p=weights / weights.sum())], rng)
        if len(triples) < _FEWEST_TARGETS:
            continue
        if rng.random() < _UNTIDY_SHARE:
            triples = _untidy(triples, rng)
        graph = _renumbered(rng.permutation(triples)[:_MOST_TRIPLES])
        targets = graph.triples[(graph.degrees[graph.triples[:, ::2]] > 1).all(axis=1)]
        if len(targets) >= _FEWEST_TARGETS:
            return Episode(graph, targets, _hiding(graph, rng))


def _hiding(graph: Graph, rng: np.random.Generator) -> Hiding:
    """Most often a fact goes missing alone. But users also ask with its twins hidden, and of anchors with no answer."""
    level = rng.choice(["edge", "twins", "links"], p=[0.7, 0.22, 0.08])
    if level == "edge":
        return Hiding(cold_share=_COLD_SHARE)
    return Hiding(
        mirrors=find_mirrors(graph), twins=find_twins(graph), every_link=level == "links", cold_share=_COLD_SHARE
    )


def _part(source: Graph, rng: np.random.Generator) -> np.ndarray:
    """The triples of some of the relations, less some edges, within a ball of entities."""
    triples, mean_degree = source.triples, 2 * len(source.triples) / source.num_entities
    if source.num_relations > 20 and rng.random() < 0.6:
        triples = triples[(rng.random(source.num_relations) < rng.uniform(0.15, 0.9))[triples[:, 1]]]
    triples = triples[rng.random(len(triples)) < log_uniform(rng, min(3 / mean_degree, 0.9), 1.2)]

    inside, wanted = np.zeros(source.num_entities, bool), log_uniform(rng, 800, 6000)
    inside[rng.choice(triples[:, 0], 20)] = True
    while (room := int(wanted - inside.sum())) > 0:
        leaving = triples[inside[triples[:, 0]] != inside[triples[:, 2]], ::2]
        if not len(leaving):
            break
        inside[rng.permutation(leaving)[: min(room + 20, 2 * inside.sum())]] = True
    return triples[inside[triples[:, 0]] & inside[triples[:, 2]]]


def _untidy(triples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As in a graph that was gathered from several places: rare synonyms, inverses, merged relations, wrong facts."""
    count, parts = triples[:, 1].max() + 1, []
    rate = rng.uniform(0.1, 0.7)
    for relation in np.unique(triples[:, 1]):
        facts = triples[triples[:, 1] == relation]
        while rng.random() < rate and len(facts) > 5:
            copied = rng.random(len(facts)) < log_uniform(rng, 0.03, 0.8)
            copy = facts[copied, :: rng.choice([1, -1])].copy()
            copy[:, 1], count = count, count + 1
            parts.append(copy)
            facts = facts[~copied | (rng.random(len(facts)) < rng.random())]
        if rng.random() < 0.05:
            facts[:, 1] = rng.integers(count)
        wrong = rng.random(len(facts)) < 0.15 * rate
        facts[wrong, 2] = rng.permutation(facts[:, 2])[wrong]
        parts.append(facts)
    return np.concatenate(parts)


def _renumbered(triples: np.ndarray) -> Graph:
    entities, ends = np.unique(triples[:, ::2], return_inverse=True)
    relations, labels = np.unique(triples[:, 1], return_inverse=True)
    numbered = distinct(np.stack([ends[:, 0], labels, ends[:, 1]], axis=1))
    return Graph(pl.Series(entities).cast(pl.String), tuple(map(str, relations)), numbered)


def hold_out(episode: Episode, rng: np.random.Generator) -> tuple[Graph, np.ndarray]:
    """The episode's graph less a tenth of its facts, which go with their twins; and those facts."""
    graph = episode.graph
    held = (rng.random(len(graph.triples)) < 0.1)[twin_groups(graph, find_twins(graph))]
    return Graph(graph.entities, graph.relations, graph.triples[~held]), graph.triples[held]
