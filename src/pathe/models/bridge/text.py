"""How the bridge model reads an entity table: as derived edges, which are context and nothing else.

The network sees the augmented graph. Queries, hiding and scores keep the numbers of the graph that the caller gave.
"""

import math
import pathlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import polars as pl
from torch import Tensor

from pathe.errors import PatheError, option, setting
from pathe.graph.derived import KINDS, augment, informative_kinds, kinds_in
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.io.encoder import SentenceEncoder
from pathe.io.names import without_facts
from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.scorer import BridgeScorer
from pathe.models.protocol import Path, Scorer

_MOST_EDGES_TO_COPY = 3_000_000
"""Each choice of kinds is a graph of its own. Of a larger one, one choice is held at a time."""
_DROPPING_STEPS = 0.12
"""The share of training steps that do without one kind, or without all, so that validation can compare fairly."""
_DECOY_SHARE, _FEWEST_DECOYS = 0.05, 16
_READS = {
    "mentions": "descriptions",
    "names": "names",
    "similar": "names or descriptions",
    "meaning": "names or descriptions",
    "types": "types",
    "categories": "attributes that are categories",
    "numbers": "attributes that are numbers",
}


@dataclass(frozen=True, kw_only=True)
class FactHiding(Hiding):
    """Hides no derived edge, since holding a fact out would not change the table."""

    own_relations: int

    def edges(self, graph: Graph, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        owners, types = super().edges(graph, targets)
        stated = types % graph.num_relations < self.own_relations
        return owners[stated], types[stated]


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    """A graph as the network sees it."""

    graph: Graph
    """With the derived edges. The given graph's entities and relations come first."""
    own_entities: int
    own_relations: int
    entities: int
    """The given graph's entities and the table's. Attribute nodes follow them."""

    @staticmethod
    def of(graph: Graph, kinds: Sequence[str] = (), encoder: str | None = None) -> "View":
        def build() -> View:
            whole = augment(graph, kinds, _encoder(encoder))
            own = {"own_entities": graph.num_entities, "own_relations": graph.num_relations}
            return View(graph=whole.graph, entities=whole.num_entities, **own)

        if not kinds:
            return build()
        views: dict[tuple, View] = graph.derived(View, dict)
        key = frozenset(kinds), encoder
        if key not in views:
            if any(view.is_large for view in views.values()):
                views.clear()
            views[key] = build()
        return views[key]

    @property
    def is_large(self) -> bool:
        return len(self.graph.triples) > _MOST_EDGES_TO_COPY

    @property
    def derived_relations(self) -> tuple[str, ...]:
        return self.graph.relations[self.own_relations :]

    def is_node(self, numbers: np.ndarray) -> np.ndarray:
        """Whether each is an attribute node, and neither an entity nor the stranger that follows them all."""
        return (numbers >= self.entities) & (numbers < self.graph.num_entities)

    def _types(self, types: np.ndarray) -> np.ndarray:
        return np.where(types < self.own_relations, types, types + len(self.derived_relations))

    def edges(self, edges: np.ndarray) -> np.ndarray:
        """The given graph's [n, 2] queries or [n, 3] edges, with the edge types of this one."""
        edges = edges.copy()
        edges[:, 1] = self._types(edges[:, 1])
        return edges

    def hiding(self, hiding: Hiding) -> Hiding:
        if not self.derived_relations:
            return hiding
        rules = {field.name: getattr(hiding, field.name) for field in fields(Hiding)}
        rules["cold_types"] = tuple(self._types(np.array(hiding.cold_types, int)).tolist())
        return FactHiding(**rules, own_relations=self.own_relations)

    @cached_property
    def with_decoys(self) -> "View":
        """The view to train on, in which some entities have derived edges and no fact.

        Hiding a leaf's fact makes it such an entity. Were it the only one, the model would learn to rank them all
        first. So if the table lists too few, some leaves go without their facts.
        """
        graph, triples = self.graph, self.graph.triples
        is_fact = triples[:, 1] < self.own_relations
        facts = np.bincount(triples[is_fact, ::2].ravel(), minlength=graph.num_entities)[: self.entities]
        has_derived = graph.degrees[: self.entities] > facts
        leaves = np.flatnonzero(has_derived & (facts > 0) & (facts <= 2))  # two facts may be twins
        wanted = min(len(leaves) // 2, max(_FEWEST_DECOYS, math.ceil(_DECOY_SHARE * len(leaves))))
        lacking = wanted - np.count_nonzero(has_derived & (facts == 0))
        if lacking <= 0:
            return self
        decoys = np.random.default_rng(0).choice(leaves, lacking, replace=False)
        removed = is_fact & np.isin(triples[:, ::2], decoys).any(axis=1)
        # Walks start from both ends of a fact that is asked, so each must keep some edge.
        left = np.bincount(triples[~removed, ::2].ravel(), minlength=graph.num_entities)
        removed &= left[triples[:, ::2]].all(axis=1)
        return replace(self, graph=Graph(graph.entities, graph.relations, triples[~removed]))


class ViewScorer(Scorer):
    """Takes queries in the given graph's numbers, and scores its entities alone."""

    def __init__(self, scorer: BridgeScorer, view: View) -> None:
        self.scorer, self.view, self.path_graph = scorer, view, view.graph
        scorer.num_candidates = view.own_entities

    def _own(self, scores: Tensor) -> Tensor:
        return scores[:, : self.view.own_entities].contiguous()

    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        return self._own(self.scorer.scores(self.view.edges(queries), candidates))

    def full_scores(self, queries: np.ndarray) -> Tensor:
        return self._own(self.scorer.full_scores(self.view.edges(queries)))

    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        return self._own(self.scorer.scores_without(self.view.edges(edges), self.view.hiding(hiding), candidates))

    def paths(
        self, edges: np.ndarray, hiding: Hiding | None, top: int, relations: np.ndarray | None = None
    ) -> list[list[Path]]:
        return self.scorer.paths(self.view.edges(edges), hiding and self.view.hiding(hiding), top, relations)

    def embeddings(self) -> Tensor:
        return self.scorer.embeddings()[: self.view.own_entities]


def _encoder(name: str | None) -> SentenceEncoder | None:
    return SentenceEncoder.named(name) if name else None


def chosen_kinds(config: BridgeConfig, graph: Graph) -> tuple[str, ...]:
    """The kinds that the config names, or else those of the graph's table that bear on its facts."""
    if config.derived or config.task != "link" or not graph.table:
        return config.kinds
    table, encoder = graph.table, _encoder(config.encoder)

    def choose() -> tuple[str, ...]:
        # Types may repeat a relation such as "is a", as an attribute may.
        types = table.rows.select("id", attribute=pl.lit("type"), value="type").drop_nulls()
        has_types = len(without_facts("derived edges", types, table, graph))
        return informative_kinds(graph, KINDS if has_types else without(KINDS, "types"), encoder)

    return graph.derived((informative_kinds, encoder), choose)


def with_kinds(config: BridgeConfig, graph: Graph) -> BridgeConfig:
    """The config with the kinds that a model is to be trained with, and their relations."""
    if config.encoder and not graph.table:
        raise PatheError(f"model.encoder reads names and descriptions, and there are none; give {option('names')}")
    if config.encoder and (folder := pathlib.Path(config.encoder).expanduser()).is_dir():
        config = replace(config, encoder=str(folder.resolve()))
    kinds = chosen_kinds(config, graph)
    if config.encoder and config.kinds and "meaning" not in kinds:
        kinds += ("meaning",)
    check_table(graph, kinds)
    relations = View.of(graph, kinds, config.encoder).derived_relations
    return replace(config, derived=kinds or config.derived, derived_relations=relations)


def check_table(graph: Graph, kinds: Sequence[str]) -> None:
    """Refuse a graph whose table lacks what some kind is derived from. It may well give no edge of a text kind."""
    table, given = graph.table, set()
    if table and kinds:
        names, descriptions = (table.rows[column].is_not_null().any() for column in ("name", "description"))
        texts = {"mentions": descriptions, "names": names, "similar": names or descriptions}
        texts["meaning"] = texts["similar"]
        given = {kind for kind in kinds if (texts[kind] if kind in texts else kinds_in(table, [kind]))}
    if missing := list(dict.fromkeys(_READS[kind] for kind in kinds if kind not in given)):
        rest = ",".join(kind for kind in kinds if kind in given) or "none"
        raise PatheError(
            f"this model reads the entities' {'; '.join(missing)}, but "
            f"{'the entity table has none' if table else 'the graph has no entity table'}. "
            f"Give them with {option('names')}, or accept worse answers with {setting('model.derived', rest)}"
        )


def training_view(config: BridgeConfig, graph: Graph, rng: np.random.Generator) -> View:
    """The view for one step."""
    kinds = config.kinds
    view = View.of(graph, kinds, config.encoder)
    if kinds and not view.is_large and rng.random() < _DROPPING_STEPS:
        choices = [(), *(without(kinds, kind) for kind in kinds)]
        view = View.of(graph, choices[rng.integers(len(choices))], config.encoder)
    return view.with_decoys if view.derived_relations else view


def without(kinds: Sequence[str], kind: str) -> tuple[str, ...]:
    return tuple(other for other in kinds if other != kind)
