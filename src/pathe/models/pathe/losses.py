"""PathE's losses. The link losses are estimated from one weighted sample of negatives, which a step's queries share.

Shapes: n answers, Q distinct queries, K negatives, R relations.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, softplus

from pathe.graph.graph import Graph
from pathe.kernels.dense import log_sum_exp
from pathe.kernels.segments import take
from pathe.models.negatives import MASKED
from pathe.models.pathe.config import PathEConfig

MARGINS = {"bce": 0.0, "nssa": 10.0}
"""What each binary loss adds to a score before it judges its sign."""


def link_losses(name: str, positives: Tensor, queries: np.ndarray, scores: Tensor, log_weights: Tensor) -> Tensor:
    """[n]: the loss of each answer. queries: [n], its row of the [Q, K] scores, which the caller gives up."""
    if name == "ce":
        return softplus(take(log_sum_exp(scores.add_(log_weights)), queries) - positives)
    margin, adversarial = MARGINS[name], float(name == "nssa")
    logits = (adversarial * scores.detach() + log_weights).masked_fill_(scores == MASKED, MASKED)
    negative_losses = (logits.softmax(1) * softplus(scores + margin)).sum(1)
    return (softplus(-positives - margin) + take(negative_losses, queries)) / 2


def relation_loss(config: PathEConfig, graph: Graph, logits: Tensor, relations: np.ndarray) -> Tensor:
    """The mean cross-entropy of [n, R] logits."""
    weights = None
    if config.class_weights:
        sizes = graph.derived("relation sizes", lambda: np.bincount(graph.triples[:, 1], minlength=graph.num_relations))
        weights = logits.new_tensor((sizes > 0) * sizes.mean() / np.maximum(sizes, 1))
    labels = torch.tensor(relations, dtype=torch.int64, device=logits.device)
    return cross_entropy(logits, labels, weights, label_smoothing=config.label_smoothing)
