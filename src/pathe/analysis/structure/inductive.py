"""An inductive split: the training graph beside the inference graph, which is numbered by the same relations."""

from pathe.analysis.structure.contexts import context_metrics
from pathe.analysis.structure.relations import relation_evenness
from pathe.analysis.structure.values import Metrics
from pathe.graph.graph import Graph


def inductive_metrics(train: Graph, inference: Graph) -> Metrics:
    entities = int(inference.entities.is_in(train.entities.implode()).sum())
    relations = len(set(train.relations) & set(inference.relations))
    metrics: Metrics = {
        "entity_overlap": entities,
        "entity_overlap_of_train": entities / train.num_entities,
        "entity_overlap_of_inference": entities / inference.num_entities,
        "relation_overlap": relations,
        "relation_overlap_of_inference": relations / inference.num_relations,
        "inference_only_relations": inference.num_relations - relations,
        "inference_relations_in_use": len(set(inference.triples[:, 1].tolist())),
        "degree_ratio": inference.degrees.mean() / train.degrees.mean(),
    }
    for side, graph in ("train", train), ("inference", inference):
        contexts = context_metrics(graph)
        metrics |= {
            f"{side}_num_entities": graph.num_entities,
            f"{side}_num_relations": graph.num_relations,
            f"{side}_num_triples": len(graph.triples),
            f"{side}_degree_mean": graph.degrees.mean(),
            f"{side}_context_distinct_fraction": contexts["context_distinct_fraction"],
            f"{side}_context_unique_fraction": contexts["context_unique_fraction"],
            f"{side}_relation_entropy_norm": relation_evenness(graph),
        }
    return metrics
