"""The keywords of `predict` and `score`. They are checked before a model or a graph is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pathe.errors import PatheError, option
from pathe.graph.numbering import TRIPLE

MOST_DISCOVERIES = 100_000

Relations = str | Sequence[str] | None


def listed(relations: Relations) -> list[str]:
    return [relations] if isinstance(relations, str) else list(relations or ())


@dataclass(frozen=True, kw_only=True)
class Options:
    skip_unknown: bool = False
    explain: bool = False
    via: Relations = ()
    avoid: Relations = ()

    @property
    def restricts_paths(self) -> bool:
        return bool(self.via or self.avoid)

    @property
    def explains(self) -> bool:
        return self.explain or self.restricts_paths


@dataclass(frozen=True, kw_only=True)
class PredictOptions(Options):
    head: str | None = None
    relation: str | None = None
    tail: str | None = None
    queries: Any = None
    top: int = 10
    candidates: Any = None
    type: str | None = None
    head_candidates: Any = None
    head_type: str | None = None
    include_known: bool = False
    min_confidence: float | None = None

    @property
    def given(self) -> list[str]:
        """Which of head, relation and tail."""
        return [field for field in TRIPLE if getattr(self, field) is not None]

    @property
    def discovers(self) -> bool:
        return self.given == ["relation"]

    def __post_init__(self) -> None:
        head, relation, tail = map(option, TRIPLE)
        asks_one_query = self.queries is None and (len(self.given) == 2 or self.discovers)
        asks_a_table = self.queries is not None and not self.given
        if not (asks_one_query or asks_a_table):
            raise PatheError(
                f"give two of {head}, {relation} and {tail}; or {relation} alone, for its best new pairs; "
                f"or {option('queries')} alone"
            )
        if empty := [field for field in self.given if not str(getattr(self, field)).strip()]:
            raise PatheError(f"{option(empty[0])} is empty; give a label, or leave the option out to ask for it")
        if self.top < 1 or (self.discovers and self.top > MOST_DISCOVERIES):
            raise PatheError(
                f"{option('top')} is {self.top}, but must be at least 1, "
                f"and at most {MOST_DISCOVERIES:,} for {relation} alone"
            )
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise PatheError(f"{option('min_confidence')} is {self.min_confidence}, but must be from 0 to 1")
        if self.discovers and self.include_known:
            raise PatheError(f"{relation} alone lists new pairs; rank its known facts with pathe score and {relation}")
        if not self.discovers and (self.head_candidates is not None or self.head_type is not None):
            raise PatheError(
                f"{option('head_candidates')} and {option('head_type')} go with {relation} alone; "
                f"use {option('candidates')} or {option('type')}"
            )


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(Options):
    triples: Any = None
    relation: Relations = ()
    top: int | None = None

    def __post_init__(self) -> None:
        if self.triples is not None and (self.relation or self.top is not None):
            raise PatheError(
                f"{option('relation')} and {option('top')} choose among the graph's own facts, "
                "so they go without a file of triples"
            )
        if self.top is not None and self.top < 1:
            raise PatheError(f"{option('top')} is {self.top}, but must be at least 1")
