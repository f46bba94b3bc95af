"""Refuse to rank triples that a model was trained on, or that it may have been."""

import logging

import numpy as np

from pathe.errors import PatheError, option
from pathe.graph.graph import Graph
from pathe.graph.numbering import fingerprint
from pathe.graph.splitting import TRAIN
from pathe.models.checkpoint import Trained
from pathe.models.ledger import Ledger
from pathe.models.sketch import Sketch

log = logging.getLogger(__name__)


def refuse_leaks(trained: Trained, given: Graph, facts: Graph, triples: np.ndarray, assume_new: bool) -> None:
    """given: the training split of the graph at hand. facts: all of the graph on which the [n, 3] triples are ranked.

    The check covers every training that led to the model. It is exact for one whose triples the model lists in full,
    or that `given` holds.
    """
    seen = trained.seen()
    if trained.sketch in seen.samples and (
        Sketch.of(given) == trained.sketch or fingerprint(given) == trained.fingerprint
    ):
        seen = trained.inherited | Ledger.of(given, train=given.triples)
    found = seen.places(facts, triples) == TRAIN
    for sample in seen.samples:
        found |= sample.recognises(facts, triples)
    if len(leaked := np.unique(triples[found], axis=0)):
        head, relation, tail = leaked[0].tolist()
        example = facts.entities[head], facts.relations[relation], facts.entities[tail]
        raise PatheError(
            f"the model was trained on at least {len(leaked):,} of the triples to rank, such as {example}, so its "
            "scores would be too good; evaluate on the graph that it was trained with, "
            f"or give new triples with {option('test')}"
        )
    if assume_new or not seen.samples:
        return
    if any(sample.may_overlap(facts) for sample in seen.samples):
        raise PatheError(
            "this is not the graph that the model was trained with, so it may have been trained on the triples to "
            f"rank; give that graph and {option('test')}, "
            f"or add {option('assume_new', True)} if you know that none of them was in it"
        )
    log.info("this graph shares no fact with a sample of those that the model was trained on, so it counts as new")
