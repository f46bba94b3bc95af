"""MRR on a rare relation after `train --relation`, and after general training with the same time limit.

The relation is the largest with under 1% of the training triples. Both runs are timed after the kernels are compiled.
"""

import time

import numpy as np
import typer

import pathe


def main(graph: str, minutes: float = 1.0, split: str = "test", relation: str | None = None, seed: int = 0):
    source = pathe.load_graph(graph)
    train = source.dataset().train
    shares = np.bincount(train.triples[:, 1]) / len(train.triples)
    relation = relation or train.relations[np.argmax(shares * (shares < 0.01))]
    if not source.is_split:
        raise typer.BadParameter("both runs need the same held-out triples; make a folder with pathe split")
    print(f"{graph}: {relation} has {shares[train.relations.index(relation)]:.3%} of the training triples")
    pathe.train(
        source, config={"train.steps": 1, "train.validations": 1, "train.validation_triples": 8}, progress=False
    )
    for name, targets in {"targeted": [relation], "general": []}.items():
        start = time.perf_counter()
        model = pathe.train(source, relation=targets, max_minutes=minutes, seed=seed, progress=False)
        seconds = time.perf_counter() - start
        result = pathe.evaluate(model, source, split=split, relation=relation, progress=False)
        print(
            f"{name}: {split} MRR {result['all']['mrr']:.4f} after {seconds:.0f} s and {model.outcome['steps']:,} steps"
        )
    print(f"popularity: {split} MRR {result['popularity']['all']['mrr']:.4f}; {result['all']['queries']:,} queries")


if __name__ == "__main__":
    typer.run(main)
