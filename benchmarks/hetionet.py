"""Which compound treats a disease? MRR on Hetionet's CtD beside popularity's, as means over splits.

python benchmarks/hetionet.py EDGES QUESTION... [--splits 5]

pretrained  no training; a random split of CtD; both sides
cold        --relation CtD --split-by tail; compounds for the test diseases, which have no treatment in training
general     default training with its random split, on a graph that lacks some diseases' treatments; compounds for those
"""

import time

import numpy as np
import typer

import pathe
from pathe.graph.numbering import labelled
from pathe.graph.splitting import SplitRule


def pretrained(source, seed):
    return pathe.evaluate("pretrained", source.dataset(seed, ["CtD"]), progress=False)


def cold(source, seed):
    model = pathe.train(source, relation="CtD", split_by="tail", split_seed=seed, progress=False)
    return pathe.evaluate(model, source, relation="CtD", side="head", progress=False)


def general(source, seed):
    data = source.dataset(SplitRule(seed=seed, by="tail"), ["CtD"])
    given, asked = (
        labelled(data.context, part) for part in (data.train.triples, np.concatenate([data.valid, data.test]))
    )
    return pathe.evaluate(
        pathe.train(given, progress=False), given, test=asked, relation="CtD", side="head", progress=False
    )


QUESTIONS = {"pretrained": pretrained, "cold": cold, "general": general}


def main(edges: str, questions: list[str], splits: int = 5):
    source = pathe.load_graph(edges)
    for question in questions:
        began = time.process_time()
        results = [QUESTIONS[question](source, seed) for seed in range(splits)]
        own = np.array([result["all"]["mrr"] for result in results])
        baseline = np.mean([result["popularity"]["all"]["mrr"] for result in results])
        queries = sum(result["all"]["queries"] for result in results)
        print(
            f"{question}: MRR {own.mean():.3f} {own.round(3)}, popularity {baseline:.3f}, "
            f"ratio {own.mean() / baseline:.2f}; {queries} queries, {time.process_time() - began:.0f} CPU s",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
