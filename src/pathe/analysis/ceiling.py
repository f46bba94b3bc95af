"""The best ranks that a model can reach if it knows an entity by its relational context alone.

Entities with equal counts of every relation, incoming and outgoing, form a class, and such a model must tie them. At
best it puts the answer's class first, so the answer is one of k tied candidates: itself and its rivals in the class.
"""

import numpy as np
import pyarrow as pa
from scipy.special import digamma

from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph, directed
from pathe.graph.numbering import distinct


def context_classes(graph: Graph) -> np.ndarray:
    """int32 [entities]: each entity's class, numbered from 0 in the order of first members."""

    def build() -> np.ndarray:
        # A row's (type, count) pairs are read as one string of bytes, and Arrow numbers the distinct strings.
        # The models' `distinct_rows` would load the compiler, which takes longer than a whole profile.
        cells = np.stack([graph.counts.indices, graph.counts.data], axis=1, dtype=np.int32)
        buffers = [None, pa.py_buffer(graph.counts.indptr * np.int64(2 * cells.itemsize)), pa.py_buffer(cells)]
        return (
            pa.Array.from_buffers(pa.large_binary(), graph.num_entities, buffers).dictionary_encode().indices.to_numpy()
        )

    return graph.derived("context classes", build)


def seen_triples(dataset: Dataset, split: str) -> np.ndarray:
    """The triples of a split whose entities both occur in training."""
    triples = dataset.splits[split]
    return triples[triples[:, ::2].max(axis=1) < dataset.train.num_entities]


def answer_ties(dataset: Dataset, edges: np.ndarray) -> np.ndarray:
    """int64 [Q]: k for each of the [Q, 3] facts (anchor, type, answer), which name training entities only.

    A true answer in any split is no rival.
    """
    graph = dataset.train
    classes = context_classes(graph)
    sizes = np.bincount(classes)

    def keys(rows: np.ndarray) -> np.ndarray:
        shape = graph.num_entities, 2 * graph.num_relations, len(sizes)
        return np.ravel_multi_index((rows[:, 0], rows[:, 1], classes[rows[:, 2]]), shape)

    facts = distinct(np.concatenate([seen_triples(dataset, split) for split in dataset.splits]))
    known, asked = np.sort(keys(directed(facts, graph.num_relations))), keys(edges)
    true_answers = np.searchsorted(known, asked, "right") - np.searchsorted(known, asked)
    return 1 + sizes[classes[edges[:, 2]]] - true_answers


def ceilings(dataset: Dataset, split: str = "test") -> dict[str, float | None]:
    """The ceilings over both queries of each triple of the split, under the protocol `seen`; None without queries."""
    k = answer_ties(dataset, directed(seen_triples(dataset, split), dataset.train.num_relations))
    shuffled = (digamma(k + 1) + np.euler_gamma) / k  # the mean of 1/1, …, 1/k
    by_query = {
        "share_k_is_1": k == 1,
        "ceiling_mrr_random": shuffled,
        "ceiling_mrr_random_tail": shuffled[: len(k) // 2],
        "ceiling_mrr_random_head": shuffled[len(k) // 2 :],
        "ceiling_mrr_realistic": 2 / (k + 1),
        "ceiling_hits10": np.minimum(1, 10 / k),
    }
    return {
        "num_context_classes": int(context_classes(dataset.train).max()) + 1,
        "k_median": float(np.median(k)) if len(k) else None,
        **{name: float(values.mean()) if len(k) else None for name, values in by_query.items()},
    }
