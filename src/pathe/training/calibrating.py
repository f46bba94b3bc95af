"""Fit the calibrator of a trained model on its validation triples, or one calibrator over several graphs."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from pathe.graph.graph import Graph
from pathe.models.bridge import Bridge
from pathe.models.confidence import Calibrator
from pathe.models.confidence.calibrator import Network, both_ways_logits, one_way_logits
from pathe.models.confidence.evidence import joined
from pathe.models.confidence.fitting import Labels, loss, minimise
from pathe.models.protocol import Model
from pathe.training.clock import MARGIN
from pathe.training.examples import Examples, HeldOut

SHARE = 0.04
"""Of a run's work, what calibration aims to take."""
FEWEST_QUERIES, MOST_QUERIES = 1000, 6000
_FITTING_SECONDS = 0.5
"""Kept for the fit itself under a time limit."""
_PROBE = 16
"""Queries that are timed under a time limit."""
_TOO_FEW = 64
"""With fewer queries than this, a fit is not worth its time."""


@dataclass(frozen=True, kw_only=True)
class Prior:
    """How far a fit may move from where it starts: standard deviations, and steps."""

    weights: float
    bias: float
    offsets: float
    steps: int

    def deviations(self, network: Network) -> dict[str, float]:
        return {**dict.fromkeys(network, self.weights), "bias": self.bias, "offsets": self.offsets}


OWN = Prior(weights=0.2, bias=0.5, offsets=0.5, steps=40)
"""From the general calibrator, for one model on one graph."""
ACROSS = Prior(weights=0.05, bias=0.5, offsets=0.0, steps=60)
"""From the general calibrator, for one model on many graphs. Looser weights served other graphs worse."""
GENERAL = Prior(weights=0.5, bias=3.0, offsets=0.0, steps=400)
"""From nothing, for the general calibrator itself."""


def _is_calibrated(model: Model) -> bool:
    """Other models are too slow to ask so often, or remember the facts that they would have to judge."""
    return isinstance(model, Bridge) and "link" in model.tasks


def reserved_seconds(model: Model, left: float) -> float:
    """What `calibrate` should be left of so many seconds of training."""
    return SHARE * left + min(_FITTING_SECONDS, left / 10) if _is_calibrated(model) and 0 < left < np.inf else 0.0


@torch.no_grad()
def calibrate(
    model: Model, graph: Graph, valid: np.ndarray, *, trained_on: int, deadline: float | None = None
) -> Calibrator | None:
    """The general calibrator, moved towards a model's [n, 3] validation triples; None for a model that gets none.

    trained_on: the triples of all the run's steps together.
    deadline: when to be done, on `time.monotonic`. Only this lets the clock have a say.
    """
    if not _is_calibrated(model):
        return None
    general, valid = Calibrator.general(), valid[~graph.contains(valid)]
    last_search = np.inf if deadline is None else deadline - MARGIN - _FITTING_SECONDS
    if not len(valid) or time.monotonic() > last_search:
        return general
    held_out = HeldOut(scorer=model.eval().scorer(graph), graph=graph, triples=valid)
    # A query that ranks every entity costs about as much as training on a triple, and each is followed by a second.
    queries = np.clip(SHARE * trained_on / 2, FEWEST_QUERIES, MOST_QUERIES) / max(1, graph.num_entities / 200_000)
    queries = min(max(queries, _TOO_FEW), _TOO_FEW + 8 * len(valid))
    if deadline is not None:
        began = time.monotonic()
        held_out.scorer.scores(np.resize(valid[:, :2], (_PROBE, 2)))
        now = time.monotonic()
        queries = min(queries, (last_search - now) / (3 * (now - began) / _PROBE))
    return _fit([held_out], general, OWN, int(queries)) if queries >= _TOO_FEW else general


def calibrate_across(graphs: Sequence[HeldOut], queries: int = 2000) -> Calibrator:
    """One calibrator, with no offsets, for a model that serves any graph. Each is asked up to twice so many queries."""
    return _fit(graphs, Calibrator.general(), ACROSS, queries)


def fit_general(graphs: Sequence[HeldOut], queries: int) -> Calibrator:
    """As `calibrate_across`, from nothing: the one that `Calibrator.general` reads."""
    return _fit(graphs, Calibrator.untrained(), GENERAL, queries)


@torch.no_grad()
def _fit(graphs: Sequence[HeldOut], start: Calibrator, prior: Prior, queries: int) -> Calibrator:
    graphs = [graph for graph in graphs if len(graph.facts.triples)]
    if not graphs:
        return start
    rng = np.random.default_rng(0)
    answers = [graph.answers(queries, rng) for graph in graphs]
    calibrator = fit_one_way(answers, start, prior)
    triples = [graph.whole(part, calibrator, queries, rng) for graph, part in zip(graphs, answers, strict=True)]
    return fit_both_ways(triples, calibrator, prior)


def fit_one_way(parts: Sequence[Examples], start: Calibrator, prior: Prior) -> Calibrator:
    """Fit the one-way network to examples of answers. A prior with offsets is for the examples of one graph."""
    relations = parts[0].relations if prior.offsets else ()
    evidence, labels = joined([part.evidence for part in parts]), _joined_labels(parts)
    types = torch.tensor(evidence.types[evidence.owners], dtype=torch.int64)

    def objective(weights: Mapping[str, Tensor]) -> Tensor:
        return loss(one_way_logits(weights, evidence) + (weights["offsets"][types] if relations else 0), labels)

    weights = {**start.one_way, "offsets": torch.zeros(2 * len(relations), dtype=torch.float64)}
    weights = minimise(objective, weights, prior.deviations(start.one_way), prior.steps)
    tails, heads = weights.pop("offsets").view(2, len(relations)).tolist()
    offsets = {label: (tail, head, 0.0) for label, tail, head in zip(relations, tails, heads, strict=True)}
    return replace(start, one_way=weights, offsets=offsets)


def fit_both_ways(parts: Sequence[Examples], start: Calibrator, prior: Prior) -> Calibrator:
    """As `fit_one_way`, for examples of whole triples. The one-way network stays as it is."""
    relations = parts[0].relations if prior.offsets else ()
    ends = torch.cat([start.ends(part.evidence, start.offset_table(part.relations)) for part in parts], dim=1)
    labels = _joined_labels(parts)
    of_relation = torch.tensor(np.concatenate([part.edges[:, 1] for part in parts]), dtype=torch.int64)

    def objective(weights: Mapping[str, Tensor]) -> Tensor:
        return loss(both_ways_logits(weights, ends) + (weights["offsets"][of_relation] if relations else 0), labels)

    weights = {**start.both_ways, "offsets": torch.zeros(len(relations), dtype=torch.float64)}
    weights = minimise(objective, weights, prior.deviations(start.both_ways), prior.steps)
    wholes = zip(relations, weights.pop("offsets").tolist(), strict=True)
    offsets = {label: (*start.offsets[label][:2], whole) for label, whole in wholes}
    return replace(start, both_ways=weights, offsets={label: three for label, three in offsets.items() if any(three)})


def _joined_labels(parts: Sequence[Examples]) -> Labels:
    return Labels(*(np.concatenate(arrays) for arrays in zip(*(part.labels for part in parts), strict=True)))
