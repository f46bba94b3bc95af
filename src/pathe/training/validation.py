"""Validation during training: protocol `seen` on a fixed sample, filtered by the training and validation triples."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from pathe.evaluation.queries import SIDES
from pathe.evaluation.ranking import metrics, rank, rank_relations, standard_error, with_facts
from pathe.graph.graph import Graph, directed
from pathe.graph.mirrors import pair_numbers
from pathe.models.checkpoint import FEWEST_QUERIES, Trained
from pathe.models.popularity import Popularity, PopularityScorer
from pathe.models.protocol import Model, Scorer
from pathe.training.settings import Schedule, TrainConfig

SHARE = 0.06
"""Of a run's work, what validation aims to take."""
VALIDATIONS = 12
FEWEST_TRIPLES = 250
MOST_TRIPLES = 5000


@dataclass(frozen=True)
class Cost:
    """Seconds for one validation: `binding` the model to the graph, and then so many for each triple."""

    binding: float
    per_triple: float

    def of(self, triples: int) -> float:
        return self.binding + self.per_triple * triples


class Validator:
    def __init__(self, graph: Graph, valid: np.ndarray, ranked: np.ndarray, task: str, by_side: bool = False) -> None:
        """valid: [n, 3] triples over the graph's entities, which all filter. ranked: bool [n], those to rank."""
        self.graph, self.facts, self.task = graph, with_facts(graph, valid), task
        self.by_side = by_side and task == "link"
        # One order for every seed and model, so that their validation scores compare.
        self.triples = np.random.default_rng(0).permutation(valid[ranked])

    def _ranks(self, scorer: Scorer, size: int) -> np.ndarray:
        if self.task == "relation":
            return rank_relations(scorer, self.triples[:size], self.facts)["seen"]
        return rank(scorer, directed(self.triples[:size], self.graph.num_relations), self.facts)["seen"]

    def _metrics(self, ranks: np.ndarray) -> dict[str, Any]:
        found: dict[str, Any] = metrics(ranks[self.counted], self.pairs[self.counted])
        if self.by_side:
            sides = zip(SIDES, np.split(ranks, 2), np.split(self.pairs, 2), strict=True)
            found["by_side"] = {side: metrics(own, pairs) for side, own, pairs in sides}
        return found

    def fix(self, size: int, cold_types: tuple[int, ...] = ()) -> dict[str, Any] | None:
        """Validate on so many triples from now on. Returns popularity's metrics on them, if there are any.

        If each has a query of the `cold_types`, only those count. The others have a bare entity as their answer, which
        gives it away.
        """
        self.triples = self.triples[:size]
        if not size:
            return None
        self.baseline = self._ranks(PopularityScorer(self.graph), size)
        self.pairs = np.resize(pair_numbers(self.graph, self.triples), len(self.baseline))
        cold = np.isin(directed(self.triples, self.graph.num_relations)[:, 1], cold_types)
        only_cold = self.task == "link" and cold.reshape(2, -1).any(axis=0).all()
        self.counted = cold if only_cold else np.ones(len(self.baseline), bool)
        return self._metrics(self.baseline)

    @torch.no_grad()
    def metrics(self, model: Model) -> dict[str, Any]:
        """The metrics, and as `gain_error` the standard error of the MRR gained over popularity, query by query."""
        ranks = self._ranks(model.eval().scorer(self.graph), len(self.triples))
        gains = (1 / ranks - 1 / self.baseline)[self.counted]
        return self._metrics(ranks) | {"gain_error": standard_error(gains, self.pairs[self.counted]) or 0.0}

    def select(self, model: Model) -> dict[str, Any] | None:
        """Let a trained model leave out the inputs that it is better without. Returns its new metrics, if any went."""
        tried = {}

        def validate() -> float:
            found = self.metrics(model)
            tried[found["mrr"]] = found
            return found["mrr"]

        mrr = model.select(self.graph, validate)
        return None if mrr is None else tried[mrr]

    @torch.no_grad()
    def cost(self, model: Model) -> Cost:
        """Measured after a first call, which builds the indexes and compiles the kernels."""
        self._ranks(model.eval().scorer(self.graph), 1)
        start = time.monotonic()
        scorer = model.scorer(self.graph)
        bound = time.monotonic()
        probed = min(max(4, min(64, 2_000_000 // self.graph.num_entities)), len(self.triples))
        self._ranks(scorer, probed)
        return Cost(bound - start, (time.monotonic() - bound) / probed)

    def plan(self, config: TrainConfig, schedule: Schedule, limit: tuple[float, Cost] | None) -> tuple[int, int]:
        """(validations, triples in each). Only a `limit` of so many seconds lets the clock have a say."""
        if not len(self.triples) or config.validations == 0:
            return 0, 0
        # Ranking a triple costs about as much as training on it, and more once there are many entities to rank.
        affordable = SHARE * schedule.steps * schedule.batch_size / max(1, self.graph.num_entities / 50_000)
        fewest, most = FEWEST_TRIPLES, MOST_TRIPLES if schedule.steps else len(self.triples)
        count = config.validations or VALIDATIONS
        if limit:
            seconds, cost = limit
            fewest = int(np.clip(SHARE * seconds / cost.per_triple, 16, fewest))
            if not config.validations:
                count = int(np.clip(SHARE * seconds / max(2 * cost.binding, 1e-6), 1, count))
            affordable = min(affordable, (SHARE * seconds - count * cost.binding) / cost.per_triple)
        if not schedule.steps:
            fewest = min(most, MOST_TRIPLES)
        size = min(config.validation_triples or int(np.clip(affordable / count, fewest, most)), len(self.triples))
        return config.validations or int(np.clip(round(affordable / size), 1, count)), size


def beats(own: dict[str, Any], baseline: dict[str, Any]) -> bool | None:
    """Whether the MRR gained is over two standard errors. None if there are too few queries to tell."""
    return own["mrr"] - baseline["mrr"] > 2 * own["gain_error"] if own["queries"] >= FEWEST_QUERIES else None


def verdict(trained: Trained) -> str:
    """In words, how a run ended and how its weights compare with popularity."""
    outcome, lines = trained.outcome, []
    if outcome["steps"]:
        reason = {
            "schedule": "",
            "patience": ", until validation stopped improving",
            "clock": ", all that time allowed",
        }
        lines.append(
            f"Trained for {outcome['steps']:,} steps{reason[outcome['ended_by']]}; "
            f"kept the weights of step {outcome['kept_step']:,}."
        )
    if own := outcome["validation"]:
        scope = f" of {', '.join(trained.targets)}" if trained.targets else ""
        lines.append(f"On {own['queries']:,} validation queries{scope}:")
        compared = {trained.model.name: own, Popularity.name: outcome["popularity"]}
        lines += [_line(name, values) for name, values in compared.items()]
        for side in own.get("by_side", ()):
            lines.append(f"Asked for the {side}:")
            lines += [_line(name, values["by_side"][side]) for name, values in compared.items()]
        if trained.model.name != Popularity.name and own["queries"] < FEWEST_QUERIES:
            lines.append("These are too few queries to tell whether the model is better than ranking by popularity.")
        elif trained.model.name != Popularity.name and not outcome["beats_popularity"]:
            noise = ", beyond the noise of these queries" if own["mrr"] > outcome["popularity"]["mrr"] else ""
            lines.append(f"This model is no better than ranking by popularity{noise}.")
    else:
        lines.append("Nothing was validated, so the model's quality is unknown.")
    return "\n".join(lines)


def _line(name: str, values: dict[str, Any]) -> str:
    error = f" ± {values['mrr_error']:.4f}" if values.get("mrr_error") is not None else ""
    return f"  {name:<12}MRR {values['mrr']:.4f}{error}   Hits@10 {values['hits10']:.4f}"
