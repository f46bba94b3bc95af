"""Plant 2% false facts, train on the damaged graph and audit it: ROC AUC beside popularity's, and the audit's time.

A planted fact replaces a training triple, its tail swapped for another tail of the relation, and is in no split.
That tail is drawn uniformly from the relation's distinct tails, or with --weighted as often as it occurs, which leaves
popularity almost nothing to go on. The validation split, which chooses the weights, is left intact.
"""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer
from scipy.stats import mannwhitneyu

import pathe
from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE, distinct, labelled

SHARE = 0.02


def plant(train, truth, weighted, rng):
    """The damaged graph, and its false triples."""
    tails = [train.triples[train.triples[:, 1] == relation, 2] for relation in range(train.num_relations)]
    tails = tails if weighted else [np.unique(column) for column in tails]
    triples, false = train.triples.copy(), set()
    for row in rng.permutation(len(triples)):
        head, relation, _ = triples[row].tolist()
        swaps = np.array([(head, relation, tail) for tail in rng.choice(tails[relation], 20)])
        swaps = [
            swap for swap in map(tuple, swaps[~truth.contains(swaps)].tolist()) if swap[2] != head and swap not in false
        ]
        if swaps:
            triples[row] = swaps[0]
            false.add(swaps[0])
        if len(false) >= SHARE * len(triples):
            break
    return Graph(train.entities, train.relations, distinct(triples)), np.array(sorted(false))


def main(graph: str, minutes: float = 2.0, weighted: bool = False, seed: int = 0, model: Path | None = None):
    """--model keeps the model of the damaged graph: trained if the folder does not exist, and reused if it does."""
    dataset = pathe.load_graph(graph).dataset()
    context = dataset.context
    truth = Graph(
        context.entities, context.relations, distinct(np.concatenate([context.triples, dataset.valid, dataset.test]))
    )
    damaged, false = plant(dataset.train, truth, weighted, np.random.default_rng(seed))
    source = pathe.load_graph(replace(dataset, train=damaged))
    if model and model.exists():
        trained = pathe.load_model(model)
        if trained.fingerprint != source.fingerprint:
            raise typer.BadParameter(f"{model} was not trained on this damaged graph")
    else:
        trained = pathe.train(source, out=model, max_minutes=minutes, progress=False)
    print(f"{graph}: {len(false):,} of {len(damaged.triples):,} facts planted; {trained.outcome['steps']:,} steps")
    planted = labelled(damaged, false)
    for auditor in (trained, pathe.train(source, model="popularity", progress=False)):
        start = time.perf_counter()
        rows = pathe.score(auditor, labelled(damaged, damaged.triples))
        seconds = time.perf_counter() - start
        true, wrong = (rows.join(planted, on=TRIPLE, how=how)["score"] for how in ("anti", "semi"))
        area = mannwhitneyu(true, wrong).statistic / (len(true) * len(wrong))
        found = len(rows.head(100).join(planted, on=TRIPLE))
        print(f"{auditor.model.name}: ROC AUC {area:.4f}, {found} of the worst 100 are planted; audit {seconds:.1f} s")


if __name__ == "__main__":
    typer.run(main)
