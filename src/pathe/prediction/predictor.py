"""A trained model bound to a graph, and the one definition of a score.

An answer's score is the log of its softmax share among its query's candidates. Answers that the graph states are no
candidates, but for the one being scored. Shapes: Q queries, C candidates.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pathe.errors import PatheError
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.graph.relabel import with_relations
from pathe.io.columns import Columns
from pathe.io.loading import load_graph
from pathe.models.checkpoint import Trained, load_model
from pathe.models.protocol import Model, Scorer
from pathe.models.tasks import require_task

MOST_CELLS = 1 << 22
"""Scores held at once: queries times entities."""
MOST_QUERIES = 256

Barred = Sequence[tuple[np.ndarray, np.ndarray]]
"""Pairs of arrays (query number, entity): further entities that are no candidates."""


@dataclass(frozen=True, eq=False)
class Predictor:
    graph: Graph
    """Numbered by the model's relations."""
    scorer: Scorer
    hiding: Hiding
    """What goes with a named triple while it is scored."""
    tasks: tuple[str, ...] = ("link",)

    def batches(self, count: int) -> Iterator[slice]:
        """Cut `count` queries into batches whose scores fit in bounded memory."""
        size = max(1, min(MOST_QUERIES, MOST_CELLS // self.graph.num_entities))
        return (slice(start, start + size) for start in range(0, count, size))

    def shares(self, queries: np.ndarray, candidates: np.ndarray | None = None, barred: Barred = ()) -> Tensor:
        """[Q, C] scores for one batch of [Q, 2] queries (anchor, type); -inf for a stated or barred answer."""
        require_task(self.tasks, "link")
        scores = self._rivals(self.scorer.scores(queries, candidates), queries, candidates, barred)
        # A query with no candidate left gives 0/0.
        return scores.log_softmax(1).nan_to_num_(nan=-torch.inf, neginf=-torch.inf)

    def named(self, edges: np.ndarray, candidates: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The score and the rank of each of the [n, 3] edges (anchor, type, answer), with its own fact hidden.

        A tie counts half. candidates: sorted ids that include every answer, if not all entities.
        """
        require_task(self.tasks, "link")
        shares, ranks = np.empty(len(edges)), np.empty(len(edges))
        for batch in self.batches(len(edges)):
            part = edges[batch]
            scores = self.scorer.scores_without(part, self.hiding, candidates)
            answers = torch.as_tensor(part[:, 2:], dtype=torch.int64, device=scores.device)
            own = scores.gather(1, answers)
            rivals = self._rivals(scores, part, candidates, [(np.arange(len(part)), part[:, 2])])
            total = torch.logaddexp(own[:, 0].double(), rivals.logsumexp(1).double())
            shares[batch] = (own[:, 0] - total).cpu().numpy()
            ranks[batch] = 1 + (rivals.shape[1] + rivals.sub_(own).sign_().sum(1)).cpu().numpy() / 2
        return shares, ranks

    def whole(self, triples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The score and the rank of each of [n, 3] triples: the mean of asking for its tail and for its head."""
        shares, ranks = self.named(directed(triples, self.graph.num_relations))
        return shares.reshape(2, -1).mean(0), ranks.reshape(2, -1).mean(0)

    def between(self, pairs: np.ndarray, relations: np.ndarray, include_known: bool) -> np.ndarray:
        """[Q, C] scores of some relations between [Q, 2] pairs (head, tail); -inf for a stated one, unless included.

        They come from the relation head if it was trained, and are otherwise those of the whole triples.
        """
        triples = np.stack(np.broadcast_arrays(pairs[:, :1], relations, pairs[:, 1:]), axis=2)
        stated = self.graph.contains(triples.reshape(-1, 3)).reshape(triples.shape[:2])
        shares = np.full(stated.shape, -np.inf)
        if "relation" not in self.tasks:
            wanted = include_known | ~stated
            shares[wanted] = self.whole(triples[wanted])[0]
            return shares

        def among(scores: Tensor, barred: np.ndarray) -> np.ndarray:
            _check_numbers(scores)
            chosen = scores.cpu().double()[:, torch.as_tensor(relations, dtype=torch.int64)]
            return chosen.masked_fill(torch.as_tensor(barred), -torch.inf).log_softmax(1).numpy()

        asked = ~stated.all(1)
        if asked.any():
            shares[asked] = among(self.scorer.relation_scores(pairs[asked]), stated[asked])
        if include_known and stated.any():
            rows, columns = stated.nonzero()
            own = np.arange(len(relations)) == columns[:, None]
            shares[stated] = among(
                self.scorer.relation_scores_without(triples[stated], self.hiding), stated[rows] & ~own
            )[own]
        return shares

    def _rivals(self, scores: Tensor, queries: np.ndarray, candidates: np.ndarray | None, barred: Barred) -> Tensor:
        """The [Q, C] columns of the candidates, with -inf for stated and barred answers."""
        rows, answers = np.concatenate([self.graph.answers(queries[:, 0], queries[:, 1]), *barred], axis=1)
        if candidates is None:
            scores = scores.clone()
        else:
            scores = scores[:, torch.as_tensor(candidates, dtype=torch.int64)]
            inside = np.isin(answers, candidates)
            rows, answers = rows[inside], np.searchsorted(candidates, answers[inside])
        _check_numbers(scores)
        scores[torch.as_tensor(rows), torch.as_tensor(answers, dtype=torch.int64)] = -torch.inf
        return scores


def _check_numbers(scores: Tensor) -> None:
    if scores.sum().isnan():
        raise PatheError("the model gave a score that is not a number; its weights are damaged, so train it again")


@dataclass(frozen=True, eq=False)
class _Binding:
    model: Model
    config: object
    weights: list[Tensor]
    scorer: Scorer

    def serves(self, model: Model) -> bool:
        # Values are compared, since a write through `.data` leaves no other trace.
        weights = model.state_dict().values()
        return (
            model is self.model
            and model.config == self.config
            and all(a.device == b.device and torch.equal(a, b) for a, b in zip(weights, self.weights, strict=True))
        )


def bind(source: Trained | str | os.PathLike[str], facts: Any, columns: Columns = None) -> Predictor:
    """Bind a model to any graph over its relations. The graph keeps the last scorer for as long as it is current."""
    trained = load_model(source)
    model = trained.model
    graph = facts if isinstance(facts, Graph) else load_graph(facts, columns=columns).whole()
    graph = model.known_part(with_relations(graph, model.relations))
    last: list[_Binding] = graph.derived("binding", list)
    if model.training:
        model.eval()
    if not (last and last[0].serves(model)):
        weights = [tensor.clone() for tensor in model.state_dict().values()]
        last[:] = [_Binding(model, model.config, weights, model.scorer(graph))]
    # A model that was trained with every link hidden has never met an answer that is its anchor's neighbour.
    hiding = Hiding(mirrors=trained.mirrors, every_link=trained.train_config.get("hiding") == "links")
    return Predictor(graph, last[0].scorer, hiding, model.tasks)
