"""Evaluate a model on the held-out triples of a dataset, beside baselines on the same queries."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import torch

from pathe.config import check_choice
from pathe.errors import PatheError, option
from pathe.evaluation.breakdown import DEGREE_BINS, SUPPORT_BINS, binned_from_zero, by_group
from pathe.evaluation.calibration import calibration
from pathe.evaluation.leaks import refuse_leaks
from pathe.evaluation.queries import SIDES, Queries, candidate_ids, choose_queries
from pathe.evaluation.ranking import MOST_NEGATIVES, NEGATIVES, TIES, metrics
from pathe.graph.dataset import Dataset
from pathe.graph.mirrors import find_twins, mirrored_share
from pathe.graph.relabel import with_relations
from pathe.models.checkpoint import PRETRAINED, Trained
from pathe.models.confidence import Confidence
from pathe.models.popularity import PopularityScorer
from pathe.models.protocol import Scorer
from pathe.models.tasks import require_task

log = logging.getLogger(__name__)

SPLITS = ("test", "valid", "valid+test")


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    trained: Trained
    scorer: Scorer
    queries: Queries
    ranks: dict[str, np.ndarray]
    """For each protocol, as `rank` returns them."""
    baseline: dict[str, np.ndarray]
    """The same for popularity."""

    @property
    def _held_out(self) -> np.ndarray:
        """[n, 3]: each ranked triple once."""
        return self.queries.triples[np.unique(self.queries.numbers // 2, return_index=True)[1]]

    def _metrics(self, ranks: dict[str, np.ndarray]) -> dict[str, Any]:
        return {protocol: metrics(own, self.queries.pairs) for protocol, own in ranks.items()}

    def _overlap(self, trained: Trained) -> dict[str, Any]:
        context, triples = self.queries.context, self._held_out
        shares = {name: sketch.share_of(context, triples) for name, sketch in trained.pretraining.items()}
        return {"pretraining_overlap": shares} if shares else {}

    def summary(self) -> dict[str, Any]:
        """What `pathe evaluate --json` prints."""
        queries = self.queries
        return {
            "model": self.trained.model.name,
            **({} if queries.task == "link" else {"task": queries.task}),
            "parameters": self.trained.num_parameters,
            **self._metrics(self.ranks),
            "popularity": self._metrics(self.baseline),
            # Twins are found among all the facts, since a careless split takes them apart.
            "mirrored_share": mirrored_share(queries.context, self._held_out, find_twins(queries.facts)),
            **self._overlap(self.trained),
        }

    @torch.no_grad()
    def breakdown(self, pretrained: Trained | None = None, progress: bool = False) -> dict[str, Any]:
        """The metrics of protocol `all` by groups of queries, and for links the calibration.

        pretrained: a second baseline for links. It must serve any relation.
        """
        queries, context = self.queries, self.queries.context
        groups = {"by_relation": (queries.triples[:, 1], list(context.relations))}
        baselines, found = {"popularity": self.baseline["all"]}, {}
        if queries.task == "link":
            anchors, types, answers = queries.edges.T
            groups["by_degree"] = binned_from_zero(context.degrees[answers], DEGREE_BINS)
            groups["by_side"] = queries.numbers % 2, list(SIDES)
            groups["by_support"] = binned_from_zero(context.counts[anchors, types], SUPPORT_BINS)
            if pretrained:
                theirs = queries.ranks(pretrained.model.scorer(context), progress)
                baselines[PRETRAINED] = theirs["all"]
                found[PRETRAINED] = self._metrics(theirs) | self._overlap(pretrained)
            # The facts of a split by head or by tail are no sample of the graph's.
            if self.trained.calibrator and self.trained.split_by not in SIDES:
                confidence = Confidence(self.trained.calibrator, context)
                found["calibration"] = calibration(confidence, self.scorer, self._held_out, queries.facts)
        ranks = self.ranks["all"]
        return {key: by_group(ranks, queries.pairs, baselines, *group) for key, group in groups.items()} | found

    def table(self) -> pl.DataFrame:
        """One row a query. `rank` is under protocol `all`, and a protocol that skips the query leaves a null."""
        queries, context = self.queries, self.queries.context
        heads, relations, tails = queries.triples.T
        ranks = {
            "rank" if protocol == "all" else f"rank_{protocol}": ranks if ranks.ndim == 1 else ranks.mean(1)
            for protocol, ranks in self.ranks.items()
        }
        columns = {
            "query": queries.numbers // 2,
            "head": context.entities.gather(heads),
            "relation": pl.Series(context.relations).gather(relations),
            "tail": context.entities.gather(tails),
            "side": pl.Series(SIDES if queries.task == "link" else [queries.task]).gather(queries.numbers % 2),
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
    entity_type: str | None = None,
    negatives: int | None = None,
    ties: str = "realistic",
    assume_new: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Rank a split, filtered by every split. An inductive dataset is ranked on its inference graph.

    task: "link" or "relation"; by default the one that the model was validated on.
    relations, side: rank only the triples of these relations, and only for this missing end.
    candidates, entity_type: rank among these labels, or this type. Queries with another answer are counted aloud.
    negatives: add protocol `sampled` with so many rivals. An inductive graph has it anyway, with the article's number.
    ties: "realistic" counts a rival that ties as half, and "last" in full.
    assume_new: go on where it cannot be checked that the model was not trained on the triples.
    """
    check_choice(option("split"), split, SPLITS)
    check_choice(option("side"), side or SIDES[0], SIDES)
    check_choice(option("ties"), ties, TIES)
    task = task or trained.model.tasks[0]
    require_task(trained.model.tasks, task)
    restricted = candidates is not None or entity_type is not None
    if task == "relation":
        if side or restricted or negatives is not None:
            options = ", ".join(map(option, ("side", "candidates", "type")))
            raise PatheError(
                f"{options} and {option('negatives')} choose among entities, so they do not rank relations"
            )
        side = SIDES[0]  # one query a triple
    elif negatives is None and dataset.inference and not restricted:
        negatives = NEGATIVES
    if negatives is not None and (restricted or not 1 <= negatives <= MOST_NEGATIVES):
        raise PatheError(
            f"{option('negatives')} must be from 1 to {MOST_NEGATIVES}, "
            f"and goes without {option('candidates')} and {option('type')}"
        )
    ranked = dataset.inference or dataset
    ranked = with_relations(ranked, trained.model.relations_for(ranked.train))
    queries = choose_queries(
        ranked,
        task=task,
        split=split,
        relations=relations,
        side=side,
        candidates=candidate_ids(ranked.context, candidates, entity_type),
        negatives=negatives,
        ties=ties,
    )
    if trained.targets and not relations and len(np.unique(queries.triples[:, 1])) > len(trained.targets):
        aimed_at = ", ".join(trained.targets)
        log.info(f"ranking every relation; the model was aimed at {aimed_at}, which {option('relation')} picks")
    if trained.split_by in SIDES and side is None:
        question = option("side", SIDES[trained.split_by == "tail"])
        log.info(
            f"a split by {trained.split_by} asks what {question} ranks. Asked for a {trained.split_by}, "
            "a model does too well by choosing one that has no such fact"
        )
    refuse_leaks(trained, dataset.train, queries.facts, queries.triples, assume_new)
    scorer = trained.model.eval().scorer(queries.context)
    return Evaluation(
        trained=trained,
        scorer=scorer,
        queries=queries,
        ranks=queries.ranks(scorer, progress),
        baseline=queries.ranks(PopularityScorer(queries.context)),
    )
