"""Precision at 100 of `predict --relation` against held-out triples, beside ranking pairs by popularity.

The relations are the three largest in training that have no mirror. The context is the training graph. Against the test
split, validation triples are passed over, as in filtered ranking; against the validation split, no test triple is read.
A pair's popularity is the product of its head's and its tail's counts for the relation, with ties broken by degree.
"""

import time
from pathlib import Path

import numpy as np
import typer

import pathe
from pathe.graph.graph import Graph
from pathe.graph.relabel import relation_ids, with_relations
from pathe.prediction.discovery import discover, missing_shares
from pathe.prediction.scoring import Scoring

TOP = 100
ORDERINGS = {
    "priority": missing_shares,
    "score alone": lambda *sides: tuple(np.zeros(side.scoring.graph.num_entities) for side in sides),
    "score and counts": lambda *sides: tuple(np.log1p(side.counts()) for side in sides),
    "score and degrees": lambda *sides: tuple(np.log1p(side.scoring.graph.degrees) for side in sides),
}


def popular_pairs(graph, relation, top):
    """The `top` new triples of highest popularity."""
    facts = graph.triples[graph.triples[:, 1] == relation]
    heads, tails = (np.bincount(ends, minlength=graph.num_entities) + 1e-6 * graph.degrees for ends in facts[:, ::2].T)
    rows, columns = (np.argsort(-counts, kind="stable") for counts in (heads, tails))
    # The i-th head with the j-th tail is behind i·j - 1 other pairs, of which only so many are facts or loops.
    reach = top + len(facts) + graph.num_entities
    pairs = [(head, tail) for place, head in enumerate(rows, 1) for tail in columns[: reach // place] if head != tail]
    triples = np.insert(np.array(pairs), 1, relation, axis=1)
    triples = triples[~graph.contains(triples)]
    return triples[np.argsort(-heads[triples[:, 0]] * tails[triples[:, 2]], kind="stable")[:top]]


def main(
    graph: str,
    model: Path | None = None,
    minutes: float = 2.0,
    split: str = "test",
    relation: list[str] | None = None,
    orderings: bool = False,
):
    source = pathe.load_graph(graph)
    trained = pathe.load_model(model) if model else pathe.train(source, max_minutes=minutes, progress=False)
    dataset = source.dataset(trained.split_seed, trained.targets)
    dataset = with_relations(dataset, trained.model.relations_for(dataset.context))
    context, scoring = dataset.context, Scoring(trained, dataset.context)
    valid, wanted = (Graph(context.entities, context.relations, getattr(dataset, name)) for name in ("valid", split))
    largest = np.argsort(-np.bincount(context.triples[:, 1]), kind="stable")
    chosen = relation_ids(context, relation) if relation else largest[~np.isin(largest, trained.mirrors)][:3]

    def precision(ranking, *arguments, **keywords):
        """Ask for longer lists until 100 triples are left."""
        top = TOP
        while True:
            triples = ranking(*arguments, top, **keywords)
            left = triples[wanted.contains(triples) | ~valid.contains(triples)]
            if len(left) >= TOP or len(triples) < top:
                return wanted.contains(left[:TOP]).sum() / TOP
            top *= 3

    for number in chosen.tolist():
        print(f"{graph}, {context.relations[number]}: {np.sum(wanted.triples[:, 1] == number):,} {split} triples")
        print(f"  popularity: {precision(popular_pairs, context, number):.2f}")
        for name in ORDERINGS if orderings else ["priority"]:
            start = time.perf_counter()
            found = precision(
                lambda *given, **more: discover(*given, **more)[0], scoring, number, weigh=ORDERINGS[name]
            )
            print(f"  {name}: {found:.2f} ({time.perf_counter() - start:.1f} s)")


if __name__ == "__main__":
    typer.run(main)
