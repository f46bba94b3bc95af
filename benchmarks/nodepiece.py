"""PathE beside PyKEEN's NodePiece, in one process: python benchmarks/nodepiece.py [GRAPH] [--threads N]

All have width 64 and train on the same graph. NodePiece trains by sLCWA with 99 negatives, in two forms, since its cost
depends on the form: PyKEEN's defaults, and more tokens under an MLP. PathE trains with its default settings, which hide
each step's triples. Ranking is filtered, on both sides of validation triples. Set-up (tokens, walks, compiling) is left
out for all; PathE's ranking includes embedding every entity. NodePiece is timed on a sample of the triples.
"""

import logging
import time
from collections.abc import Callable
from typing import Annotated

import numpy as np
import torch
import typer
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import NodePiece
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory

from pathe.evaluation.ranking import rank, with_facts
from pathe.graph.graph import Graph, directed
from pathe.graph.loading import load_graph
from pathe.models.pathe import PathE, PathEConfig
from pathe.training.loop import Learner
from pathe.training.settings import TrainConfig, derive_hiding, derive_schedule

NODEPIECES = {
    "NodePiece, 2 tokens, mean": {},
    "NodePiece, 12 tokens, MLP": {"num_tokens": 12, "aggregation": "mlp"},
}
STEPS = 20
NODEPIECE_TRAINING, NODEPIECE_BATCH = 2048, 256
NODEPIECE_RANKING, NODEPIECE_RANKING_BATCH = 512, 256


def per_second(clock: Callable[[], float], work: Callable[[int], object], count: int, warm_up: int) -> float:
    work(warm_up)
    start = clock()
    work(count)
    return count / (clock() - start)


def time_pathe(graph: Graph, valid: np.ndarray, clock: Callable[[], float]) -> tuple[float, float]:
    """(triples trained, queries ranked) a second."""
    model, config, every = PathE(PathEConfig(), graph.relations), TrainConfig(), np.ones(len(graph.triples), bool)
    schedule = derive_schedule(config, model, graph, every, timed=False)
    learner = Learner(model, graph, every, derive_hiding(config, graph, valid), schedule, torch.device("cpu"))
    facts = with_facts(graph, valid)

    def train(steps: int) -> None:
        for step in range(steps):
            learner.step(step, 1e-3)

    def evaluate(count: int) -> None:
        rank(model.eval().scorer(graph), directed(valid[:count], graph.num_relations), facts)

    return schedule.batch_size * per_second(clock, train, STEPS, 2), 2 * per_second(clock, evaluate, len(valid), 2)


def time_nodepiece(graph: Graph, valid: np.ndarray, clock: Callable[[], float], form: dict) -> tuple[float, float]:
    """(triples trained, queries ranked) a second. PyKEEN trains each triple and its inverse; that counts as one."""
    rng = np.random.default_rng(0)
    train, held_out = (torch.tensor(rng.permutation(triples)).long() for triples in (graph.triples, valid))

    def factory(triples: torch.Tensor) -> CoreTriplesFactory:
        return CoreTriplesFactory(triples, graph.num_entities, graph.num_relations, create_inverse_triples=True)

    model = NodePiece(triples_factory=factory(train), embedding_dim=64, random_seed=0, **form)

    def fit(count: int) -> None:
        sample = factory(train[:count])
        loop = SLCWATrainingLoop(model=model, triples_factory=sample, negative_sampler_kwargs={"num_negs_per_pos": 99})
        loop.train(sample, num_epochs=1, batch_size=NODEPIECE_BATCH, use_tqdm=False, pin_memory=False)

    def evaluate(count: int) -> None:
        RankBasedEvaluator().evaluate(
            model,
            held_out[:count],
            batch_size=NODEPIECE_RANKING_BATCH,
            additional_filter_triples=[train, held_out],
            use_tqdm=False,
        )

    return (
        per_second(clock, fit, min(NODEPIECE_TRAINING, len(train)), 64),
        2 * per_second(clock, evaluate, min(NODEPIECE_RANKING, len(valid)), 2),
    )


def main(
    graph: Annotated[str, typer.Argument()] = "fb15k237",
    threads: int = torch.get_num_threads(),
    cpu_time: Annotated[bool, typer.Option(help="Count CPU seconds, for a machine that is not idle.")] = False,
) -> None:
    logging.disable(logging.WARNING)
    torch.set_num_threads(threads)
    dataset = load_graph(graph).dataset()
    valid = dataset.valid[(dataset.valid[:, ::2] < dataset.train.num_entities).all(axis=1)]
    clock = time.process_time if cpu_time else time.perf_counter
    ours = time_pathe(dataset.train, valid, clock)
    others = {name: time_nodepiece(dataset.train, valid, clock, form) for name, form in NODEPIECES.items()}
    print(f"{f'{graph}, {threads} threads':<28}{'trained triples/s':>26}{'ranked queries/s':>26}")
    print(f"{'PathE':<28}" + "".join(f"{our:>26,.0f}" for our in ours))
    for name, theirs in others.items():
        cells = (f"{their:,.0f} (PathE {our / their:.0f}×)" for our, their in zip(ours, theirs, strict=True))
        print(f"{name:<28}" + "".join(f"{cell:>26}" for cell in cells))


if __name__ == "__main__":
    typer.run(main)
