"""Does removing an explanation's top path lower the score more than removing a random path does?

For a sample of held-out triples, the tail is scored on the training graph, on that graph less the top path's triples,
and less those of another path of the same length between the same two entities, drawn uniformly.
"""

from pathlib import Path

import numpy as np
import typer
from scipy.sparse import csr_array
from scipy.stats import wilcoxon

import pathe
from pathe.graph.graph import Graph, directed
from pathe.graph.relabel import with_relations
from pathe.prediction.rows import as_triples
from pathe.prediction.scoring import Scoring

TRIES = 50


def random_path(edges, adjacency, top, rng):
    """Another simple path with the ends and the length of `top`, or None. A step weighs the walks that it leaves."""
    ways = [np.eye(1, adjacency.shape[0], top[-1, 2])[0]]
    for _ in top[1:]:
        ways.append(adjacency @ ways[-1])
    for _ in range(TRIES):
        steps, here = [], top[0, 0]
        for remaining in reversed(ways):
            onward = edges[slice(*np.searchsorted(edges[:, 0], [here, here + 1]))]
            weights = remaining[onward[:, 2]]
            steps.append(onward[rng.choice(len(onward), p=weights / weights.sum())])
            here = steps[-1][2]
        path = np.array(steps)
        if len({top[0, 0], *path[:, 2]}) > len(path) and not np.array_equal(path, top):
            return path
    return None


def without(graph, path):
    gone = (graph.triples[:, None] == as_triples(path, graph)).all(axis=2).any(axis=1)
    return Graph(graph.entities, graph.relations, graph.triples[~gone])


def main(model: Path, graph: str, triples: int = 200, split: str = "test", seed: int = 0):
    trained, rng = pathe.load_model(model), np.random.default_rng(seed)
    dataset = pathe.load_graph(graph).dataset(trained.split_seed, trained.targets)
    dataset = with_relations(dataset, trained.model.relations_for(dataset.context))
    context, scoring = dataset.context, Scoring(trained, dataset.context)
    edges = np.unique(directed(context.triples, context.num_relations), axis=0)
    adjacency = csr_array((np.ones(len(edges)), (edges[:, 0], edges[:, 2])), shape=(context.num_entities,) * 2)
    sample = rng.permutation(getattr(dataset, split))[:triples]
    explained, drops = 0, []
    for triple, paths in zip(sample, scoring.scorer.paths(sample, None, 1), strict=True):
        explained += bool(paths)
        if paths and (other := random_path(edges, adjacency, paths[0].edges, rng)) is not None:
            graphs = context, without(context, paths[0].edges), without(context, other)
            intact, *cut = (Scoring(trained, each).answer_scores(triple[None])["score"][0] for each in graphs)
            drops.append(intact - np.array(cut))
    top, random = np.array(drops).T
    print(f"{graph}: {len(sample)} {split} triples, {explained} with a path, {len(drops)} with another of its length")
    for name, values in {"top path": top, "random path": random}.items():
        error = values.std(ddof=1) / len(values) ** 0.5
        print(
            f"fall in score without the {name}: mean {values.mean():.3f} ± {error:.3f}, median {np.median(values):.3f}"
        )
    chance = wilcoxon(top, random, alternative="greater").pvalue
    print(f"the top path's is larger for {np.mean(top > random):.0%} of them; Wilcoxon p = {chance:.1g}")


if __name__ == "__main__":
    typer.run(main)
