"""Every structural metric of a dataset, by topic."""

from pathe.analysis.structure.connectivity import connectivity_metrics
from pathe.analysis.structure.contexts import context_metrics
from pathe.analysis.structure.cooccurrence import cooccurrence_metrics
from pathe.analysis.structure.degrees import degree_metrics
from pathe.analysis.structure.inductive import inductive_metrics
from pathe.analysis.structure.pairs import pair_metrics
from pathe.analysis.structure.relations import relation_metrics
from pathe.analysis.structure.sizes import size_metrics
from pathe.analysis.structure.values import Metrics, plain
from pathe.graph.dataset import Dataset
from pathe.progress import progress_bar


def measure(dataset: Dataset, *, brief: bool = False, progress: bool = False) -> dict[str, Metrics]:
    """{topic: {metric: number, or None where it is undefined}}, on the training graph.

    brief: only size, degrees, relations, contexts and connectivity, which take a fraction of the time.
    """
    topics = {
        "Degrees": degree_metrics,
        "Relations": relation_metrics,
        "Contexts": context_metrics,
        "Connectivity": connectivity_metrics,
    }
    if not brief:
        # These load the compiler, torch and matplotlib, which takes longer than all of the above on most graphs.
        from pathe.analysis.structure import clustering, distances, paths, power_law

        topics |= {
            "Pairs": pair_metrics,
            "Co-occurrence": cooccurrence_metrics,
            "Clustering": clustering.clustering_metrics,
            "Distances": distances.distance_metrics,
            "Paths": paths.path_metrics,
            "Power law": power_law.power_law_metrics,
        }
    found = {"Size": size_metrics(dataset)}
    with progress_bar("measuring", progress) as update:
        for done, (topic, compute) in enumerate(topics.items()):
            update(done / len(topics), topic.lower())
            found[topic] = compute(dataset.train)
    if dataset.inference:
        found["Inductive split"] = inductive_metrics(dataset.train, dataset.inference.train)
    return {topic: plain(metrics) for topic, metrics in found.items()}


def flat(topics: dict[str, Metrics]) -> Metrics:
    return {name: value for metrics in topics.values() for name, value in metrics.items()}
