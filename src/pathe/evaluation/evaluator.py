"""Evaluate a model on the held-out triples of a dataset, beside popularity on the same queries."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import torch

from pathe.config import check_choice
from pathe.errors import PatheError
from pathe.evaluation.breakdown import DEGREE_BINS, binned, by_group
from pathe.evaluation.leaks import refuse_leaks
from pathe.evaluation.ranking import (
    MOST_NEGATIVES,
    NEGATIVES,
    draw_negatives,
    metrics,
    rank,
    rank_relations,
    with_facts,
)
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph, directed
from pathe.graph.mirrors import mirrored_share
from pathe.graph.relabel import entity_ids, relation_ids, with_relations
from pathe.models.checkpoint import Trained
from pathe.models.popularity import PopularityScorer
from pathe.models.protocol import Scorer
from pathe.models.tasks import require_task
from pathe.progress import progress_bar

log = logging.getLogger(__name__)

SPLITS = ("test", "valid", "valid+test")
SIDES = ("tail", "head")
_STREAMS = {"valid": 0, "test": 1}


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """Q queries in the order of their triples, the tail query of each before its head query."""

    trained: Trained
    task: str
    context: Graph
    queries: np.ndarray
    """[Q]: twice the number of the triple in its split, plus one for a head query."""
    triples: np.ndarray
    """[Q, 3]: the triple of each query."""
    ranks: dict[str, np.ndarray]
    """For each protocol, as `rank` returns them."""
    baseline: dict[str, np.ndarray]
    """The same for popularity."""

    def summary(self) -> dict[str, Any]:
        """What `pathe evaluate --json` prints."""
        firsts = np.unique(self.queries // 2, return_index=True)[1]
        return {
            "model": self.trained.model.name,
            **({} if self.task == "link" else {"task": self.task}),
            "parameters": self.trained.num_parameters,
            **{protocol: metrics(ranks) for protocol, ranks in self.ranks.items()},
            "popularity": {protocol: metrics(ranks) for protocol, ranks in self.baseline.items()},
            "mirrored_share": mirrored_share(self.context, self.triples[firsts]),
        }

    def breakdown(self) -> dict[str, Any]:
        """The metrics of protocol `all` by relation, and for links by the answer's degree in the context graph."""
        groups = {"by_relation": (self.triples[:, 1], list(self.context.relations))}
        if self.task == "link":
            answers = np.where(self.queries % 2, self.triples[:, 0], self.triples[:, 2])
            degrees = self.context.degrees[answers]
            bins, names = binned(degrees, DEGREE_BINS)
            groups["by_degree"] = np.where(degrees, bins + 1, 0), ["0", *names]
        return {key: by_group(self.ranks["all"], self.baseline["all"], *group) for key, group in groups.items()}

    def table(self) -> pl.DataFrame:
        """One row a query. `rank` is under protocol `all`, and a protocol that skips the query leaves a null."""
        heads, relations, tails = self.triples.T
        ranks = {
            "rank" if protocol == "all" else f"rank_{protocol}": ranks if ranks.ndim == 1 else ranks.mean(1)
            for protocol, ranks in self.ranks.items()
        }
        columns = {
            "query": self.queries // 2,
            "head": self.context.entities.gather(heads),
            "relation": pl.Series(self.context.relations).gather(relations),
            "tail": self.context.entities.gather(tails),
            "side": pl.Series(SIDES if self.task == "link" else [self.task]).gather(self.queries % 2),
        }
        return pl.DataFrame(columns | ranks, nan_to_null=True)


@torch.no_grad()
def evaluate_model(
    trained: Trained,
    dataset: Dataset,
    *,
    task: str | None = None,
    split: str = "test",
    relations: Sequence[str] = (),
    side: str | None = None,
    candidates: pl.Series | None = None,
    negatives: int | None = None,
    assume_new: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Rank a split, filtered by every split. An inductive dataset is ranked on its inference graph.

    task: "link" or "relation"; by default the one that the model was validated on.
    relations, side: rank only the triples of these relations, and only for this missing end.
    candidates: the labels to rank among. A query whose answer is not one of them is left out, and counted aloud.
    negatives: add protocol `sampled` with so many rivals. An inductive graph has it anyway, with the article's number.
    assume_new: go on where it cannot be checked that the model was not trained on the triples.
    """
    check_choice("--split", split, SPLITS)
    check_choice("--side", side or SIDES[0], SIDES)
    task = task or trained.model.tasks[0]
    require_task(trained.model.tasks, task)
    if task == "relation":
        if side or candidates is not None or negatives is not None:
            raise PatheError(
                "--side, --candidates and --negatives choose among entities, so they do not rank relations"
            )
        side = SIDES[0]  # one query a triple
    elif negatives is None and dataset.inference and candidates is None:
        negatives = NEGATIVES
    if negatives is not None and (candidates is not None or not 1 <= negatives <= MOST_NEGATIVES):
        raise PatheError(f"--negatives must be from 1 to {MOST_NEGATIVES}, and goes without --candidates")
    ranked = dataset.inference or dataset
    ranked = with_relations(ranked, trained.model.relations_for(ranked.train))
    context, num_seen = ranked.context, ranked.train.num_entities
    parts = {name: _both_sides(getattr(ranked, name), context) for name in split.split("+")}
    edges = np.concatenate(list(parts.values()))
    if not len(edges):
        raise PatheError(f"the graph has no {split} triples; give some with --test FILE")
    pool = None if candidates is None else np.unique(entity_ids(context, candidates))
    queries = _chosen(edges, context, relations, side, pool)
    triples = edges[queries - queries % 2]
    if trained.targets and not relations and len(np.unique(triples[:, 1])) > len(trained.targets):
        log.info(f"ranking every relation; the model was aimed at {', '.join(trained.targets)}, which --relation picks")

    facts, rivals = with_facts(context, ranked.valid, ranked.test), None
    refuse_leaks(trained, dataset.train, facts, triples, assume_new)
    if negatives:
        # Drawn for whole splits, so that a query has the same rivals whatever else is ranked.
        seen = np.arange(num_seen)
        drawn = [draw_negatives(part, facts, seen, _STREAMS[name], negatives) for name, part in parts.items()]
        rivals = np.concatenate(drawn)[queries]

    def ranks(scorer: Scorer, shown: bool) -> dict[str, np.ndarray]:
        with progress_bar("ranking", shown) as update:
            if task == "relation":
                return rank_relations(scorer, triples, facts, num_seen=num_seen, update=update)
            return rank(
                scorer, edges[queries], facts, num_seen=num_seen, candidates=pool, negatives=rivals, update=update
            )

    own = ranks(trained.model.eval().scorer(context), progress)
    baseline = ranks(PopularityScorer(context), False)
    return Evaluation(
        trained=trained, task=task, context=context, queries=queries, triples=triples, ranks=own, baseline=baseline
    )


def _both_sides(triples: np.ndarray, graph: Graph) -> np.ndarray:
    return directed(triples, graph.num_relations).reshape(2, -1, 3).transpose(1, 0, 2).reshape(-1, 3)


def _chosen(
    edges: np.ndarray, graph: Graph, relations: Sequence[str], side: str | None, pool: np.ndarray | None
) -> np.ndarray:
    """The numbers of the edges that are asked for."""
    sides, of_relation = np.divmod(edges[:, 1], graph.num_relations)
    wanted = np.ones(len(edges), bool) if side is None else sides == SIDES.index(side)
    if relations:
        wanted &= np.isin(of_relation, relation_ids(graph, relations))
        if not wanted.any():
            raise PatheError(
                f"no held-out triple has the relation {' or '.join(relations)}; give some with --test FILE"
            )
    if pool is not None:
        outside = wanted & ~np.isin(edges[:, 2], pool)
        if outside.sum() == wanted.sum():
            raise PatheError("no held-out answer is among the candidates; check --candidates, --relation and --side")
        if outside.any():
            log.warning(f"left out {outside.sum():,} of {wanted.sum():,} queries, whose answer is not a candidate")
        wanted &= ~outside
    return np.flatnonzero(wanted)
