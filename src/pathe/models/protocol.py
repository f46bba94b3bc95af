"""All that the trainer, the evaluator and prediction know of a model.

A model holds no graph: the graph is an argument, numbered by the model's relations.
Shapes: Q queries, N entities, R relations.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from pathe.errors import PatheError, option
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding


@dataclass(frozen=True, kw_only=True)
class Path:
    """A walk from a query's anchor to an answer."""

    weight: float
    """How much of the answer's score it carries."""
    edges: np.ndarray
    """[steps, 3]: its directed edges (source, type, target), in order."""


class Scorer(ABC):
    """A model bound to one graph, holding what the graph's queries share. It computes no gradient."""

    path_graph: Graph | None = None
    """The graph that `paths` walk, if it is not the scorer's own: that one, followed by derived relations and nodes."""

    @abstractmethod
    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        """[Q, N] finite scores of every entity as the answer to each of the [Q, 2] queries (anchor, type).

        candidates: the sorted ids that the caller will read, if not all. The scores of other entities, and of answers
        that the graph already states, mean nothing.
        """

    def full_scores(self, queries: np.ndarray) -> Tensor:
        """[Q, N] as `scores`, for answers that a user is shown. A model that ranks by a shortlist takes more care."""
        return self.scores(queries)

    @abstractmethod
    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        """[Q, N] as `scores` for the [Q, 3] edges (anchor, type, answer), each on the graph less what `hiding` hides.

        The answer is scored in full, so this serves triples that a user names, and never an evaluation.
        """

    def relation_scores(self, pairs: np.ndarray) -> Tensor:
        """[Q, R] finite scores of every relation between each of the [Q, 2] pairs (head, tail), for that task."""
        raise PatheError(f"this model does not predict relations; train one with {option('task', 'relation')}")

    def relation_scores_without(self, triples: np.ndarray, hiding: Hiding) -> Tensor:
        """[Q, R] as `relation_scores` for the [Q, 3] triples, each on the graph less what `hiding` hides."""
        raise PatheError(
            f"this model cannot hide a known fact while it ranks relations; leave out {option('include_known')}"
        )

    def paths(
        self, edges: np.ndarray, hiding: Hiding | None, top: int, relations: np.ndarray | None = None
    ) -> list[list[Path]]:
        """For each of the [Q, 3] edges, up to `top` paths that raise its score, best first; none if no path does.

        hiding: as in `scores_without`, or None to see the whole graph, as `scores` does.
        relations: bool, for each relation of `path_graph` whether a path may use it. It is passed only if given.
        """
        raise PatheError(
            f"this model does not score by paths, so it cannot explain; train one with {option('model', 'bridge')}"
        )

    def embeddings(self) -> Tensor:
        """[N, width]: a vector for each entity."""
        raise PatheError(f"this model has no entity vectors; train one with {option('model', 'bridge')} or pathe")


class Model(nn.Module, ABC):
    name: ClassVar[str]
    """What `--model` and checkpoints call it."""
    config_type: ClassVar[type]
    """A frozen, keyword-only dataclass with a default for every field. None means: derive it from the graph."""
    memorises: ClassVar[bool] = False
    """Whether it has parameters per entity, so that hiding a fact from the graph does not make it forget the fact."""
    adjustable: ClassVar[tuple[str, ...]] = ()
    """The fields of the config that shape no weight, and that an evaluation may set anew."""

    def __init__(self, config: Any, relations: tuple[str, ...]) -> None:
        super().__init__()
        self.config = config
        self.relations = relations

    @classmethod
    def create(cls, config: Any, graph: Graph) -> "Model":
        """A model with fresh weights, to be trained on the graph."""
        return cls(config, graph.relations)

    @classmethod
    def default_start(cls, config: Any, graph: Graph) -> str:
        """Where training on the graph starts unless the user says: "pretrained" or "scratch"."""
        return "scratch"

    def adapted(self, config: Any, graph: Graph) -> "Model":
        """A copy with these weights, to be trained on from here on a graph that may have other relations.

        config: this model's, with the user's settings in place. The copy has the graph's relations.
        """
        raise PatheError(f"a {self.name} model cannot be trained on from another; only a bridge model can")

    @classmethod
    def migrated(
        cls, format_version: int, config: dict[str, Any], weights: dict[str, Tensor]
    ) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """The config and the weights of a checkpoint of that format, as this class takes them today."""
        return config, weights

    @property
    def tasks(self) -> tuple[str, ...]:
        """What its loss trains, of "link" and "relation". The first is validated, and evaluated by default.

        `--task T` is the setting model.task=T, so a model with a choice has that field in its config.
        """
        return (getattr(self.config, "task", "link"),)

    @classmethod
    def complete(cls, config: Any, graph: Graph, valid: np.ndarray) -> Any:
        """The config with every open field derived from the training graph and its [n, 3] validation triples."""
        return config

    def schedule(self, graph: Graph) -> dict[str, Any]:
        """This model's defaults for training on the graph: batch_size (triples), steps, learning_rate and the like."""
        return {}

    def matrices(self) -> list[Tensor]:
        """The [..., m, n] weights that are linear maps, not tables. Muon trains these, and AdamW the rest."""
        return []

    @property
    def selections(self) -> int:
        """How many validations `select` takes."""
        return 0

    def select(self, graph: Graph, validate: Callable[[], float]) -> float | None:
        """After training, leave out the inputs that validation is better without. Returns the new MRR, if any went."""
        return None

    def relations_for(self, graph: Graph) -> tuple[str, ...]:
        """The relations that the graph is to be numbered by: the model's own, and then any new ones that it serves."""
        return self.relations

    def known_part(self, graph: Graph) -> Graph:
        """The graph less the entities that this model can say nothing of. Predictions are made on that part alone."""
        return graph

    @abstractmethod
    def loss(self, graph: Graph, triples: np.ndarray, hiding: Hiding, rng: np.random.Generator) -> Tensor:
        """The mean loss of the queries of [n, 3] triples of the graph.

        Chance comes from `rng` or from torch's generator, both seeded for the step, and nothing is kept between steps.
        """

    @abstractmethod
    def scorer(self, graph: Graph) -> Scorer:
        """Bind the present weights to a graph. The model is in eval mode."""
