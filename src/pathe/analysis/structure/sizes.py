"""Counts of entities, relations and triples."""

from pathe.analysis.ceiling import seen_triples
from pathe.analysis.structure.values import Metrics
from pathe.graph.dataset import Dataset


def size_metrics(dataset: Dataset) -> Metrics:
    """A held-out triple counts only if both of its entities occur in training."""
    entities, relations = dataset.train.num_entities, dataset.train.num_relations
    triples = {split: len(seen_triples(dataset, split)) for split in dataset.splits}
    return {
        "num_entities": entities,
        "num_relations": relations,
        **{f"num_triples_{split}": count for split, count in triples.items()},
        "num_triples_total": sum(triples.values()),
        "density_typed": triples["train"] / (entities**2 * relations),
        "relations_per_entity": relations / entities,
        "triples_per_entity": triples["train"] / entities,
    }
