"""The queries that an evaluation asks, which every model and baseline then ranks alike."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from pathe.errors import PatheError, option
from pathe.evaluation.ranking import draw_negatives, rank, rank_relations, with_facts
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph, directed
from pathe.graph.mirrors import pair_numbers
from pathe.graph.relabel import entity_ids, find, look_up, relation_ids
from pathe.models.protocol import Scorer
from pathe.progress import progress_bar

log = logging.getLogger(__name__)

SIDES = ("tail", "head")
_STREAMS = {"valid": 0, "test": 1}


@dataclass(frozen=True, eq=False, kw_only=True)
class Queries:
    """Q queries in the order of their triples, the tail query of each before its head query."""

    task: str
    context: Graph
    facts: Graph
    """The triples of every split, which filter the rivals."""
    num_seen: int
    numbers: np.ndarray
    """[Q]: twice the number of the triple in its split, plus one for a head query."""
    edges: np.ndarray
    """[Q, 3]: (anchor, type, answer)."""
    triples: np.ndarray
    """[Q, 3]: the triple of each query."""
    candidates: np.ndarray | None
    negatives: np.ndarray | None
    ties: str

    @cached_property
    def pairs(self) -> np.ndarray:
        """[Q]: a number for each query's two entities."""
        return pair_numbers(self.context, self.triples)

    def ranks(self, scorer: Scorer, progress: bool = False) -> dict[str, np.ndarray]:
        """For each protocol, as `rank` returns them."""
        with progress_bar("ranking", progress) as update:
            if self.task == "relation":
                return rank_relations(
                    scorer, self.triples, self.facts, num_seen=self.num_seen, ties=self.ties, update=update
                )
            return rank(
                scorer,
                self.edges,
                self.facts,
                num_seen=self.num_seen,
                candidates=self.candidates,
                negatives=self.negatives,
                ties=self.ties,
                update=update,
            )


def choose_queries(
    dataset: Dataset,
    *,
    task: str,
    split: str,
    relations: Sequence[str],
    side: str | None,
    candidates: np.ndarray | None,
    negatives: int | None,
    ties: str,
) -> Queries:
    """The options are those of `evaluate_model`, but the candidates are sorted ids."""
    context, num_seen = dataset.context, dataset.train.num_entities
    parts = {name: _both_sides(getattr(dataset, name), context) for name in split.split("+")}
    edges = np.concatenate(list(parts.values()))
    if not len(edges):
        raise PatheError(f"the graph has no {split} triples; give some with {option('test')}")
    numbers = _chosen(edges, context, relations, side, candidates)
    facts, rivals = with_facts(context, dataset.valid, dataset.test), None
    if negatives:
        # Drawn for whole splits, so that a query has the same rivals whatever else is ranked.
        seen = np.arange(num_seen)
        drawn = [draw_negatives(part, facts, seen, _STREAMS[name], negatives) for name, part in parts.items()]
        rivals = np.concatenate(drawn)[numbers]
    return Queries(
        task=task,
        context=context,
        facts=facts,
        num_seen=num_seen,
        numbers=numbers,
        edges=edges[numbers],
        triples=edges[numbers - numbers % 2],
        candidates=candidates,
        negatives=rivals,
        ties=ties,
    )


def candidate_ids(graph: Graph, labels: pl.Series | None, entity_type: str | None) -> np.ndarray | None:
    """The sorted ids of the entities that are listed and of that type, or None if neither is given."""
    ids = None if labels is None else np.unique(entity_ids(graph, labels))
    if entity_type is None:
        return ids
    typed = None if graph.table is None else graph.table.rows.drop_nulls("type")
    if typed is None or typed.is_empty():
        raise PatheError(f"{option('type')} needs the entities' types; give a table of them with {option('names')}")
    look_up([entity_type], typed["type"].unique().sort(), "type", option("type"))
    of_type = np.flatnonzero(find(graph.entities, typed.filter(type=entity_type)["id"]) >= 0)
    return of_type if ids is None else np.intersect1d(ids, of_type)


def _both_sides(triples: np.ndarray, graph: Graph) -> np.ndarray:
    return directed(triples, graph.num_relations).reshape(2, -1, 3).transpose(1, 0, 2).reshape(-1, 3)


def _chosen(
    edges: np.ndarray, graph: Graph, relations: Sequence[str], side: str | None, candidates: np.ndarray | None
) -> np.ndarray:
    """The numbers of the edges that are asked for."""
    sides, of_relation = np.divmod(edges[:, 1], graph.num_relations)
    wanted = np.ones(len(edges), bool) if side is None else sides == SIDES.index(side)
    if relations:
        wanted &= np.isin(of_relation, relation_ids(graph, relations))
        if not wanted.any():
            raise PatheError(
                f"no held-out triple has the relation {' or '.join(relations)}; give some with {option('test')}"
            )
    if candidates is not None:
        outside = wanted & ~np.isin(edges[:, 2], candidates)
        if outside.sum() == wanted.sum():
            options = ", ".join(map(option, ("candidates", "type", "relation")))
            raise PatheError(f"no held-out answer is among the candidates; check {options} and {option('side')}")
        if outside.any():
            log.warning(f"left out {outside.sum():,} of {wanted.sum():,} queries, whose answer is not a candidate")
        wanted &= ~outside
    return np.flatnonzero(wanted)
