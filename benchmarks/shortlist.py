"""The bridge model's ranking speed, and what its shortlist costs: python benchmarks/shortlist.py MODEL GRAPH

Speed is that of `pathe.evaluate` on the whole split, once the kernels are loaded. The share of answers on the
shortlist, and the MRR against giving every entity the full score, are on a seeded sample, under protocol `all`.
"""

import time
from pathlib import Path

import numpy as np
import typer

import pathe
from pathe.evaluation.ranking import rank, with_facts
from pathe.graph.graph import directed


def main(model: Path, graph: str, split: str = "test", triples: int = 2000) -> None:
    trained, source = pathe.load_model(model), pathe.load_graph(graph)
    dataset = source.dataset()
    context, network = dataset.context, trained.model.network
    facts = with_facts(context, dataset.valid, dataset.test)
    edges = directed(np.random.default_rng(0).permutation(getattr(dataset, split))[:triples], context.num_relations)
    scorer = trained.model.scorer(context)

    listed = 0
    for block in np.array_split(edges, len(edges) // 128 + 1):
        scores = scorer.scores(block[:, :2]).numpy()
        scores[context.answers(block[:, 0], block[:, 1])] = -np.inf
        listed += ((scores >= scores[np.arange(len(block)), block[:, 2], None]).sum(1) <= network.limits.places).sum()

    start = time.perf_counter()
    queries = pathe.evaluate(trained, source, split=split)["all"]["queries"]
    print(f"{graph}: {queries / (time.perf_counter() - start):,.0f} queries/s over {queries:,} {split} queries")

    print(f"{listed / len(edges):.1%} of {len(edges):,} answers are on the shortlist of {network.limits.places:,}")
    short = 1 / rank(scorer, edges, facts)["all"]
    network.limits = network.limits._replace(places=context.num_entities)
    whole = 1 / rank(scorer, edges, facts)["all"]
    lost, error = np.mean(whole - short), np.std(whole - short) / np.sqrt(len(edges))
    print(f"MRR {short.mean():.4f}, and {whole.mean():.4f} with every entity in full: {lost:+.4f} ± {error:.4f} lost")


if __name__ == "__main__":
    typer.run(main)
