"""Rates on one benchmark: beside PyKEEN's NodePiece, and on two threads against one."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch

from pathe.evaluation.ranking import rank, with_facts
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph, directed
from pathe.graph.walks import Mining, mine_walks
from pathe.models.checkpoint import Trained
from timing import reference
from timing.measuring import Clock, print_table, timed
from timing.steps import run_steps

STEPS = {"pathe": 8, "bridge": 25}
BRIDGE_RANKING = 1000
NODEPIECE_TRAINING, NODEPIECE_RANKING = 2048, 512
ROUNDS = 3


def seen_valid(dataset: Dataset) -> np.ndarray:
    """The validation triples between training entities, shuffled."""
    seen = dataset.valid[:, ::2].max(axis=1) < dataset.train.num_entities
    return np.random.default_rng(0).permutation(dataset.valid[seen])


def _ranking(clock: Clock, trained: Trained, dataset: Dataset, count: int | None = None) -> float:
    """Filtered queries a second, with the embedding of every entity."""
    graph, valid = dataset.train, seen_valid(dataset)
    facts, edges = with_facts(graph, valid), directed(valid[:count], graph.num_relations)
    rank(trained.model.scorer(graph), edges[:2], facts)
    return len(edges) / timed(clock, lambda: rank(trained.model.scorer(graph), edges, facts))[1]


def _mining(clock: Clock, graph: Graph) -> float:
    walks, seconds = timed(clock, lambda: mine_walks(Graph(graph.entities, graph.relations, graph.triples), Mining()))
    return len(walks) / seconds


def beside_nodepiece(clock: Clock, name: str, dataset: Dataset) -> None:
    """All have width 64. Set-up (tokens, walks, compiling) is left out, and NodePiece is timed on samples."""
    graph, valid = dataset.train, seen_valid(dataset)
    run = run_steps(clock, dataset, "pathe", 2 * STEPS["pathe"])
    trains, ranks = run.triples_per_second, _ranking(clock, run.trained, dataset)

    def rows() -> Iterator[tuple[object, ...]]:
        yield "PathE", trains, None, ranks, None
        for form in reference.NODEPIECES:
            rival, count = reference.Reference.of(form, graph), min(NODEPIECE_TRAINING, len(graph.triples))
            asked = valid[:NODEPIECE_RANKING]
            rival.train(64)
            reference.evaluate(rival.model, asked[:2], valid)
            training = count / timed(clock, partial(rival.train, count))[1]
            seconds = timed(clock, partial(reference.evaluate, rival.model, asked, graph.triples, valid))[1]
            ranking = 2 * len(asked) / seconds
            yield form, training, trains / training, ranking, ranks / ranking

    header = "Model", "Trained triples/s", "PathE is × that", "Ranked queries/s", "PathE is × that"
    print_table(f"Beside PyKEEN on {name}", header, rows())


def by_threads(clock: Clock, name: str, dataset: Dataset) -> None:
    """Each rate is the median of a few rounds, in which one thread and two take turns."""
    trained: dict[str, Trained] = {}

    def training(model: str, queries: int, settings: dict[str, int] | None = None) -> float:
        run = run_steps(clock, dataset, model, STEPS[model], settings)
        trained[model] = run.trained
        return queries * run.triples_per_second

    paths = {
        "PathE training, triples/s": lambda: training("pathe", 1),
        "PathE ranking, queries/s": lambda: _ranking(clock, trained["pathe"], dataset),
        "PathE mining, walks/s": lambda: _mining(clock, dataset.train),
        "bridge training at 3 hops, queries/s": lambda: training("bridge", 2, {"model.hops": 3}),
        "bridge training at its derived hops, queries/s": lambda: training("bridge", 2),
        "bridge ranking at its derived hops, queries/s": lambda: _ranking(
            clock, trained["bridge"], dataset, BRIDGE_RANKING
        ),
    }

    def on(threads: int, rate: Callable[[], float]) -> float:
        before = torch.get_num_threads()
        torch.set_num_threads(threads)
        try:
            return rate()
        finally:
            torch.set_num_threads(before)

    def rows() -> Iterator[tuple[object, ...]]:
        for path, rate in paths.items():
            one, two = np.median([[on(1, rate), on(2, rate)] for _ in range(ROUNDS)], axis=0)
            yield path, one, two, two / one

    print_table(f"Two threads against one on {name}", ("Path", "One thread", "Two threads", "Ratio"), rows())
