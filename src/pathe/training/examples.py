"""Weighted samples of the triples that a graph does not state, from which a calibrator is fitted.

The population is every answer to every query of the held-out relations, those of the wrong type too. A held-out fact
weighs (stated facts / held-out facts), and an unknown triple 1. Each draw favours what matters, and is weighted by the
inverse of its chance. Shapes: Q queries, N entities, n answers or triples.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from pathe.evaluation.calibration import batches, fact_weight, never_suggested, stated_queries
from pathe.graph.graph import Graph, directed, inverse
from pathe.graph.hiding import Hiding
from pathe.graph.mirrors import find_mirrors, find_twins
from pathe.models.confidence import Calibrator
from pathe.models.confidence.demand import DEMAND, Demand
from pathe.models.confidence.evidence import WIDTH, Evidence, hidden_evidence, joined, open_evidence
from pathe.models.confidence.fitting import Labels
from pathe.models.protocol import Scorer

UNKNOWN_ANSWERS = 12
"""Drawn for each query."""
_POOL = 16
"""Queries whose counts are read for each one that is then asked."""
_TEMPERING = 0.8
"""An unknown triple is drawn by this power of its odds, so that unlikely ones are not left to a few heavy draws."""


def draw(importance: np.ndarray, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A priority sample of up to `size` items of positive importance, and how many items each stands for."""
    keys = importance / (1 - rng.random(len(importance)))
    order = np.argsort(-keys, kind="stable")
    chosen = np.sort(order[:size][importance[order[:size]] > 0])
    threshold = keys[order[size]] if size < len(order) else 0.0
    return chosen, np.maximum(1, threshold / importance[chosen])


@dataclass(frozen=True, eq=False)
class Examples:
    """n triples, as answers to queries or with both of their directions."""

    relations: tuple[str, ...]
    edges: np.ndarray
    """[n, 3] (anchor, type, answer); for whole triples, those."""
    evidence: Evidence
    """Of the edges; for whole triples, of their `directed` edges."""
    labels: Labels


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldOut:
    """A model's scorer on a graph, with facts that neither has seen."""

    scorer: Scorer
    graph: Graph
    triples: np.ndarray
    """[n ≥ 1, 3] distinct facts over the graph's entities, held out at random."""
    withheld: float = 1.0
    """Further facts that are missing from the graph, for each of `triples`: 1 beside a test split of the same size."""

    @cached_property
    def facts(self) -> Graph:
        """Those whose ends have a stated fact. Any other entity is there only because a held-out fact names it."""
        linked = (self.graph.degrees[self.triples[:, ::2]] > 0).all(axis=1)
        return Graph(self.graph.entities, self.graph.relations, np.unique(self.triples[linked], axis=0))

    def answers(self, size: int, rng: np.random.Generator) -> Examples:
        """Some answers to about `size` queries. The weights of the held-out facts add up to their effective number."""
        queries, query_weights = self._queries(size, rng)
        found, parts, weights = [], [], []
        for batch in batches(len(queries), self.graph):
            scores = self.scorer.scores(queries[batch])
            owners, answers, stand_for = self._answers(queries[batch], scores, rng)
            found.append(np.column_stack([queries[batch][owners], answers]))
            parts.append(open_evidence(self.graph, queries[batch], scores, owners, answers))
            weights.append(query_weights[batch][owners] * stand_for)
        edges = np.concatenate(found)
        return Examples(self.graph.relations, edges, joined(parts), self._labels(edges, np.concatenate(weights)))

    def whole(self, answers: Examples, calibrator: Calibrator, size: int, rng: np.random.Generator) -> Examples:
        """About `size` of some answers, asked from their other end too. The calibrator's one way guides the draw."""
        graph, offsets = self.graph, calibrator.offset_table(self.graph.relations)

        def appeal(evidence: Evidence) -> np.ndarray:
            return calibrator.answer_logits(evidence, offsets).sigmoid().numpy() ** _TEMPERING

        held_out, weights, withheld = answers.labels
        appeals = appeal(answers.evidence)
        facts, fact_weights = draw(weights * held_out, size // 2, rng)
        unknown, unknown_weights = draw(weights * ~held_out * appeals, size - len(facts), rng)
        chosen = np.append(facts, unknown)
        edges = answers.edges[chosen]
        back = np.column_stack([edges[:, 2], inverse(edges[:, 1], graph.num_relations), edges[:, 0]])
        there, here = self._evidence(back), answers.evidence.rows()[chosen]
        # An unknown triple can be drawn from either end. The end that draws it more readily gets more of its weight.
        share = appeals[unknown] / (appeals[unknown] + appeal(Evidence.of(back, there))[len(facts) :])
        weights = weights[chosen] * np.append(fact_weights, 2 * share * unknown_weights)

        forward = edges[:, 1:2] < graph.num_relations
        triples = np.where(forward, edges, back)
        rows = np.concatenate([np.where(forward, here, there), np.where(forward, there, here)])
        both = directed(triples.astype(np.int32), graph.num_relations)
        self._hide_twins(both, rows)
        labels = Labels(held_out[chosen], _counted(weights, held_out[chosen]), withheld[chosen])
        return Examples(graph.relations, triples, Evidence.of(both, rows), labels)

    def _evidence(self, edges: np.ndarray) -> np.ndarray:
        """The rows of evidence of [n, 3] edges, with each query asked once."""
        queries, owners = np.unique(edges[:, :2].astype(np.int32), axis=0, return_inverse=True)
        rows = np.empty((len(edges), WIDTH))
        for batch in batches(len(queries), self.graph):
            inside = (batch.start <= owners) & (owners < batch.stop)
            scores = self.scorer.scores(queries[batch])
            found = open_evidence(self.graph, queries[batch], scores, owners[inside] - batch.start, edges[inside, 2])
            rows[inside] = found.rows()
        return rows

    def _hide_twins(self, edges: np.ndarray, rows: np.ndarray) -> None:
        """Take the `rows` of evidence anew for those of [n, 3] edges whose twin is stated, as an audit would see them.

        Otherwise a split that parts twins would teach that a triple with no twin in sight is seldom a fact.
        """
        hiding = Hiding(mirrors=find_mirrors(self.graph), twins=find_twins(self.graph))
        twinned = np.unique(hiding.edges(self.graph, edges)[0])
        for batch in batches(len(twinned), self.graph):
            part = edges[twinned[batch]]
            scores = self.scorer.scores_without(part, hiding)
            rows[twinned[batch]] = hidden_evidence(self.graph, part, scores, hiding).rows()

    def _labels(self, edges: np.ndarray, weights: np.ndarray) -> Labels:
        held_out, weight = self.facts.contains(edges), fact_weight(self.graph, self.triples)
        withheld = np.full(len(edges), np.log(max(self.withheld / weight, 1e-12)))
        return Labels(held_out, _counted(weights * np.where(held_out, weight, 1), held_out), withheld)

    def _queries(self, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """[Q, 2] queries and their weights: those with a held-out answer, with stated ones only, and with none."""
        graph, relations = self.graph, np.unique(self.triples[:, 1])
        wanting = self.facts.counts.tocoo()
        chosen, weights = draw(np.sqrt(wanting.data), size // 2, rng)
        queries = np.column_stack([wanting.row, wanting.col])[chosen]

        stated = stated_queries(graph, relations)
        picked, stated_weights = draw(np.ones(len(stated)), _POOL * size // 4, rng)
        types = np.append(relations, relations + graph.num_relations)
        cells = graph.num_entities * len(types)
        anchors, places = np.divmod(rng.choice(cells, min(cells, _POOL * size), replace=False), len(types))
        anywhere = np.column_stack([anchors, types[places]])
        empty = anywhere[(graph.counts[anchors, types[places]] == 0) & (graph.degrees[anchors] > 0)]
        pool = np.concatenate([stated[picked], empty])
        pool_weights = np.append(stated_weights, np.full(len(empty), cells / len(anywhere)))

        demand = dict(zip(DEMAND, Demand.of(graph).open(pool).T, strict=True))
        likely = np.exp(np.where(demand["unanswered"], demand["mean_fit"], demand["one_more"] + demand["answers"]) / 2)
        importance = pool_weights * likely * (self.facts.counts[pool[:, 0], pool[:, 1]] == 0)
        others, other_weights = draw(importance, size - len(chosen), rng)
        queries = np.concatenate([queries, pool[others]]).astype(np.int32)
        return queries, np.append(weights, pool_weights[others] * other_weights)

    def _answers(
        self, queries: np.ndarray, scores: Tensor, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(query, answer, weight) of every held-out answer, and of a priority sample of the unknown ones."""
        held_out = self.facts.answers(*queries.T)
        rows, columns = torch.from_numpy(np.concatenate([never_suggested(self.graph, queries), held_out], axis=1))
        importance = _TEMPERING * scores.cpu()
        importance[rows, columns] = -torch.inf
        importance[:, self.graph.degrees == 0] = -torch.inf
        noise = torch.from_numpy(rng.standard_exponential(importance.shape, dtype=np.float32))
        keys = torch.nn.functional.pad(importance + noise, (0, 1), value=-torch.inf)
        keys, order = keys.topk(min(UNKNOWN_ANSWERS, self.graph.num_entities) + 1)
        owners, places = keys[:, :-1].isfinite().nonzero().T
        answers = order[owners, places]
        weights = (keys[owners, -1] - importance[owners, answers]).clamp(min=0).double().exp()
        return (
            np.append(held_out[0], owners),
            np.append(held_out[1], answers),
            np.append(np.ones(len(held_out[0])), weights),
        )


def _counted(weights: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Scaled so that the facts add up to their effective number, which sets how far they may move a prior."""
    return weights * weights[held_out].sum() / np.square(weights[held_out]).sum()
