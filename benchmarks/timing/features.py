"""Every feature through the command line and the Python API, and PyKEEN's where it has the same, on a generated graph.

A command is a whole process: it starts Python, reads the graph and builds what it needs, and its memory is the peak.
A Python call is on a graph that is loaded, with kernels that have run before; its memory is what it adds at its peak.
The first prediction embeds the graph's entities, which the next one, embed, explain and audit reuse. Training and
ranking include their set-up, and are short; the other parts of the suite give steady rates.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pykeen.predict import predict_target
from pykeen.triples import TriplesFactory

import pathe
from pathe.graph.graph import Graph
from pathe.graph.numbering import labelled
from pathe.graph.walks import Mining, mine_walks
from pathe.models.pathe.aggregators import AGGREGATORS
from pathe.models.pathe.config import PathEConfig
from timing import reference
from timing.graphs import Size, write_splits
from timing.measuring import Clock, call_cost, command_cost, print_table

HELD_OUT = 250
AUDITED = 250
"""The audit is of the relation with about so many facts."""
BATCHES = {"bridge": (64, 20), "pathe": (1024, 4), "complex": (1024, 4)}
"""Triples a step, and steps."""
PYKEEN_TRAINING, PYKEEN_RANKING = 256, 32


class Case(NamedTuple):
    feature: str
    by: str
    work: str
    call: Callable[[], Any]
    command: tuple[object, ...] = ()


def _graph_cases(folder: Path) -> Iterator[Case]:
    file = folder / "train.tsv"
    yield Case("read", "", "", lambda: pathe.load_graph(file))
    source = pathe.load_graph(file)
    yield Case("split", "", "", source.dataset, ("split", file, "--out", folder / "split"))
    given = source.given
    yield Case("context", "", "", lambda: Graph(given.entities, given.relations, given.triples).counts)
    yield Case("walks", "PathE", "", lambda: mine_walks(given, Mining()))
    yield Case("profile", "", "", lambda: pathe.profile(source, progress=False), ("profile", file, "--json"))


def _model_cases(folder: Path, source: Any, model: str, aggregator: str | None = None) -> Iterator[Case]:
    """Later cases use the model that the first one trains. Another aggregator is only trained and ranked."""
    by, out = f"{model}, {aggregator}" if aggregator else model, folder / "models" / f"{model}-{aggregator}"
    size, steps = BATCHES[model]
    settings = {"train.batch_size": size, "train.steps": steps, "train.validations": 0}
    settings |= {"model.ent_aggregation": aggregator} if aggregator else {}
    yield Case(
        "train",
        by,
        f"{size * steps:,} triples",
        lambda: pathe.train(source, out=out, overwrite=True, model=model, config=settings, progress=False),
        (
            "train",
            folder,
            "--out",
            out,
            "--overwrite",
            "--model",
            model,
            *(f"--set={k}={v}" for k, v in settings.items()),
        ),
    )
    trained, given = pathe.load_model(out), (out, folder)
    work = f"{2 * len(source.held_out['test']):,} queries"
    yield Case("rank", by, work, lambda: pathe.evaluate(trained, source, progress=False), ("evaluate", *given))
    if aggregator:
        return

    first, second = labelled(source.given, source.held_out["test"][:2]).select("head", "relation").to_dicts()
    asked = "predict", *given, *(f"--{field}={label}" for field, label in first.items())
    yield Case("predict", by, "first query", lambda: pathe.predict(trained, source, **first), asked)
    yield Case("predict", by, "next query", lambda: pathe.predict(trained, source, **second))
    vectors = folder / "vectors.parquet"
    yield Case("embed", by, "", lambda: pathe.embed(trained, source, out=vectors), ("embed", *given, "--out", vectors))
    if model == "bridge":
        explain = partial(pathe.predict, trained, source, **first, explain=True)
        yield Case("explain", by, "10 answers", explain, (*asked, "--explain"))
    if not trained.model.memorises:
        sizes = np.bincount(source.whole().triples[:, 1])
        chosen = np.abs(sizes - AUDITED).argmin()
        relation = source.whole().relations[chosen]
        audit = partial(pathe.score, trained, source, relation=relation)
        yield Case("audit", by, f"{sizes[chosen]:,} facts", audit, ("score", *given, "--relation", relation))


def _pykeen_cases(folder: Path, source: Any) -> Iterator[Case]:
    read: list[TriplesFactory] = []
    yield Case("read", "PyKEEN", "", lambda: read.append(TriplesFactory.from_path(folder / "train.tsv")))
    yield Case("split", "PyKEEN", "", lambda: read[0].split([0.8, 0.1, 0.1], random_state=0))
    dataset = source.dataset()
    graph, asked = dataset.train, dataset.test[:PYKEEN_RANKING]
    facts, (head, relation, _) = reference.factory(graph, graph.triples), asked[0].tolist()
    for name in reference.MODELS:
        rival, by = reference.Reference.of(name, graph), f"PyKEEN {name}"
        yield Case("train", by, f"{PYKEEN_TRAINING} triples, no set-up", partial(rival.train, PYKEEN_TRAINING))
        rank = partial(reference.evaluate, rival.model, asked, *dataset.splits.values())
        yield Case("rank", by, f"{2 * len(asked)} queries", rank)
        predict = partial(predict_target, rival.model, head=head, relation=relation, triples_factory=facts)
        yield Case("predict", by, "next query", predict)


def _cases(size: Size, folder: Path) -> Iterator[Case]:
    write_splits(size, folder, min(HELD_OUT, size.triples // 20))
    yield from _graph_cases(folder)
    source = pathe.load_graph(folder)
    for model in BATCHES:
        yield from _model_cases(folder, source, model)
    for aggregator in AGGREGATORS:
        if aggregator != PathEConfig.ent_aggregation:
            yield from _model_cases(folder, source, "pathe", aggregator)
    yield from _pykeen_cases(folder, source)


def warm_up(scratch: Path) -> None:
    """Load every library and kernel, and compile those that this machine has not run yet."""
    for case in _cases(Size(1200, 100, 6), scratch / "warm"):
        case.call()


def features(clock: Clock, size: Size, scratch: Path, commands: bool) -> None:
    rows = []
    for case in _cases(size, scratch / str(size.triples)):
        cost = call_cost(clock, case.call)[1]
        whole = command_cost(clock, *case.command) if commands and case.command else (None, None)
        rows.append((case.feature, case.by, case.work, *whole, 1000 * cost.seconds, round(cost.megabytes)))
    order = [row[0] for row in rows]
    rows.sort(key=lambda row: order.index(row[0]))
    header = "Feature", "By", "Work", "Command, s", "Peak MB", "Python, ms", "Added MB"
    print_table(f"Features on {size}", header, rows, labels=3)
