"""What the study says about a user's graph: its structure, its context ceiling and its twin relations."""

import dataclasses
import logging
from dataclasses import dataclass

from pathe.analysis.ceiling import ceilings, seen_triples
from pathe.analysis.structure.metrics import flat, measure
from pathe.analysis.structure.relations import relation_table
from pathe.analysis.structure.values import Metrics, plain, ratio
from pathe.analysis.twins import find_twins, has_twin, twin_table
from pathe.errors import PatheError
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph
from pathe.graph.numbering import NO_TRIPLES
from pathe.graph.source import Source

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, kw_only=True)
class Profile:
    graph: Graph
    """What was measured: the training triples, or the whole of one table."""
    topics: dict[str, Metrics]
    notes: Metrics
    """What is not a number: which triples were held out, and the tables of relations and twins."""

    def summary(self) -> Metrics:
        """One object with every metric and note."""
        return flat(self.topics) | self.notes


def profile_source(source: Source, *, brief: bool = False, progress: bool = False) -> Profile:
    """Structure is measured on the triples as they were given. The ceiling and the leaks need held-out triples."""
    given = dataclasses.replace(source, held_out={"valid": NO_TRIPLES, **source.held_out}).dataset()
    graph, topics = given.train, measure(given, brief=brief, progress=progress)
    tested, twins = _tested(source, given), find_twins(graph)
    split = "test" if len(tested.test) else "valid"
    held_out = seen_triples(tested, split)
    ceiling = ceilings(tested, split) | {"num_context_classes": ceilings(given)["num_context_classes"]}
    if given.inference:
        name = "inference_ceiling_mrr_realistic"
        ceiling[name] = ceilings(given.inference)[name.removeprefix("inference_")]
    topics["Ceiling"] = plain({"held_out_triples": len(held_out), **ceiling})
    twinned = has_twin(tested.train, twins, held_out).sum()
    shares = {
        "twin_share": has_twin(graph, twins, graph.triples).mean(),
        "held_out_twin_share": ratio(twinned, len(held_out)),
    }
    topics["Twins"] = plain(shares)
    notes = {
        "graph": source.name,
        "held_out_split": split if len(held_out) else None,
        "held_out_given": tested is given,
        "twin_relations": twin_table(graph, twins).to_dicts(),
        "relation_counts": relation_table(graph).to_dicts(),
    }
    return Profile(graph=graph, topics=topics, notes=notes)


def _tested(source: Source, given: Dataset) -> Dataset:
    """Without held-out triples of its own, a graph is split as training would split it."""
    if source.held_out:
        return given
    try:
        return source.dataset()
    except PatheError as error:
        log.warning("%s", error)
        return given
