"""Refuse to rank triples that a model was trained on, or that it may have been."""

import logging

import numpy as np

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.numbering import fingerprint
from pathe.models.checkpoint import Trained
from pathe.models.sketch import Sketch, triple_hashes

log = logging.getLogger(__name__)

TELLING = 5
"""A graph counts as unrelated to training if the sketch knows none of its facts, where it would know this many."""


def refuse_leaks(trained: Trained, given: Graph, facts: Graph, triples: np.ndarray, assume_new: bool) -> None:
    """given: the training split of the graph at hand. facts: all of the graph on which the [n, 3] triples are ranked.

    The check is exact if `given` holds all that the model was trained on, or if the model's sketch does.
    """
    sketch = trained.sketch
    if sketch is None:
        return
    at_hand = Sketch.of(given) == sketch or fingerprint(given) == trained.fingerprint
    if at_hand:
        found = np.isin(triple_hashes(facts, triples), triple_hashes(given, given.triples))
    else:
        found = sketch.recognises(facts, triples)
    if len(leaked := np.unique(triples[found], axis=0)):
        head, relation, tail = leaked[0].tolist()
        example = facts.entities[head], facts.relations[relation], facts.entities[tail]
        raise PatheError(
            f"the model was trained on at least {len(leaked):,} of the triples to rank, such as {example}, so its "
            "scores would be too good; evaluate on the graph that it was trained with, or give new triples with --test"
        )
    if at_hand or sketch.coverage == 1 or assume_new:
        return
    if len(facts.triples) * sketch.coverage < TELLING or sketch.recognises(facts, facts.triples).any():
        raise PatheError(
            "this is not the graph that the model was trained with, so it may have been trained on the triples to "
            "rank; give that graph and --test FILE, or add --assume-new if you know that none of them was in it"
        )
    log.info("this graph shares no fact with a sample of those that the model was trained on, so it counts as new")
