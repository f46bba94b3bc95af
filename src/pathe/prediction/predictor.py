"""A model bound to a graph, which answers by label."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError, option
from pathe.graph.graph import Graph, inverse
from pathe.graph.numbering import NO_TRIPLES
from pathe.graph.relabel import look_up, with_relations
from pathe.io.loading import load_graph
from pathe.models.checkpoint import Trained
from pathe.models.protocol import Scorer
from pathe.prediction.answers import best_answers
from pathe.prediction.discovery import discover
from pathe.prediction.evidence import Evidence
from pathe.prediction.explanations import Explainer
from pathe.prediction.frames import NONE_ALLOWED, PRIOR_ALONE, explanation_columns, result_frame
from pathe.prediction.labels import OPEN, Labels, Table, read_labels, read_triples, refuse_files
from pathe.prediction.names import ANY_TYPE, Names
from pathe.prediction.options import Options, PredictOptions, Relations, ScoreOptions, listed
from pathe.prediction.rows import Rows, as_edges, concat
from pathe.prediction.scoring import Scoring
from pathe.progress import progress_bar

_ROWS = 1024
"""Triples that are scored, or labelled and explained, at once."""


class Predictor:
    """A trained model bound to a graph. It keeps what their queries share, and opens no file.

    model: what `train` or `load_model` returns. Make a new predictor if its weights change.
    graph: what `load_graph` returns, or a frame of triples. Every fact of every split is context.
    """

    def __init__(self, model: Trained, graph: Any) -> None:
        refuse_files(model=model, graph=graph)
        model.warn_if_unreliable()
        given = graph if isinstance(graph, Graph) else load_graph(graph).whole()
        self.trained, network = model, model.model.eval()
        self.graph = network.known_part(with_relations(given, network.relations_for(given)))
        self.scoring = Scoring(model, self.graph)
        self.names = Names(self.graph)
        self._labels = Labels(self.names, tuple(set(given.relations) - set(self.graph.relations)))
        self._explainer = Explainer(self.scoring)

    def __repr__(self) -> str:
        return f"<Predictor: a {self.trained.model.name} model on {len(self.graph.triples):,} facts>"

    @property
    def can_explain(self) -> bool:
        return "link" in self.scoring.tasks and type(self.scoring.scorer).paths is not Scorer.paths

    def predict(self, **keywords: Any) -> pl.DataFrame:
        """As `pathe.predict`, with its keywords but names, columns, config, out and progress."""
        return pl.concat(self.predict_batches(PredictOptions(**keywords)), rechunk=True)

    def score(self, triples: Any = None, **keywords: Any) -> pl.DataFrame:
        """As `pathe.score`, with its keywords but names, columns, config, out and progress."""
        return pl.concat(self.score_batches(ScoreOptions(triples=triples, **keywords)), rechunk=True)

    def embed(self) -> pl.DataFrame:
        """As `pathe.embed`."""
        vectors = self.scoring.scorer.embeddings().cpu().numpy()
        table = pl.DataFrame(vectors, schema=[f"d{dimension}" for dimension in range(vectors.shape[1])], orient="row")
        return table.insert_column(0, self.graph.entities.alias("entity"))

    def predict_batches(self, options: PredictOptions, progress: bool = False) -> Iterator[pl.DataFrame]:
        """At least one frame, each computed when it is asked for. A mistake is raised before the first."""
        refuse_files(queries=options.queries, candidates=options.candidates, head_candidates=options.head_candidates)
        if table := read_triples(options.queries, self.graph, queries=True):
            _check_queries(table)
            queries, numbers = self._labels.triples(table, "queries", options.skip_unknown)
            asks_relation = table.frame["relation"].is_null().to_numpy()
        else:
            queries = self._labels.query(options.head, options.relation, options.tail, options.skip_unknown)
            asks_relation = np.array([options.relation is None])
        if options.min_confidence is not None:
            self._require_confidence(bool(asks_relation.any()))
        candidates = self._candidates(options, queries, asks_relation)
        path_relations = self._path_relations(options)
        if options.discovers:
            rows = _confident(self._discoveries(options, queries, candidates), options.min_confidence)
            return iter([self._frame(rows, options, path_relations)])

        def answer(batch: slice) -> pl.DataFrame:
            rows = best_answers(self.scoring, queries[batch], options.top, candidates, options.include_known)
            rows = _confident(rows, options.min_confidence)
            owners = rows["query"]
            rows = rows.with_columns(query=numbers[batch][owners] + 1) if table else rows.drop("query")
            return self._frame(rows, options, path_relations, queries[batch][owners])

        batches = list(self.scoring.batches(max(1, len(queries))))
        return map(answer, _tracked(batches, "predicting", progress and table is not None))

    def score_batches(self, options: ScoreOptions, progress: bool = False) -> Iterator[pl.DataFrame]:
        """At least one frame. All are scored at once, and each is explained when it is asked for."""
        refuse_files(triples=options.triples)
        if table := read_triples(options.triples, self.graph):
            triples, _ = self._labels.triples(table, "triples", options.skip_unknown)
        else:
            triples = self._audited(listed(options.relation))
        path_relations = self._path_relations(options)
        if options.explains:  # a model that cannot explain says so before the long part
            self._frame(self.scoring.triple_scores(triples[:1]), options, path_relations)
        chunks = _tracked(_chunks(len(triples)), "scoring", progress)
        rows = concat([self.scoring.triple_scores(triples[chunk]) for chunk in chunks])
        if table is None:
            rows = rows.take(np.argsort(rows["score"], kind="stable")[: options.top])

        def labelled(chunk: slice) -> pl.DataFrame:
            part = rows.take(chunk)
            return self._frame(part.with_columns(**self._evidence.columns(part.triples)), options, path_relations)

        return map(labelled, _tracked(_chunks(len(rows)), "explaining", progress and options.explains))

    @cached_property
    def path_names(self) -> Names:
        """Of all that paths may walk, derived edges included."""
        return self.names.along(self._explainer.graph)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.scoring)

    def _require_confidence(self, asks_relation: bool) -> None:
        if self.scoring.confidence is None:
            raise PatheError(
                f"this model gives no confidence, so {option('min_confidence')} cannot choose; "
                "train a bridge model again, or use the model pretrained"
            )
        if asks_relation and "relation" in self.scoring.tasks:
            raise PatheError(f"this model ranks relations with no confidence; leave out {option('min_confidence')}")

    def _candidates(self, options: PredictOptions, queries: np.ndarray, asks_relation: np.ndarray) -> np.ndarray | None:
        if options.candidates is None and options.type is None:
            return None
        if asks_relation.any() and (options.type is not None or not asks_relation.all()):
            raise PatheError(
                "some queries ask for a relation, which no entity can answer; ask them without the candidates"
            )
        table = read_labels(options.candidates, "relation" if asks_relation.any() else "entity")
        asks_head = (queries[:, 0] == OPEN) & (queries[:, 2] != OPEN)
        asked = np.unique(as_edges(queries, asks_head, self.graph)[:, 1])
        from_answers = int(inverse(asked, self.graph.num_relations)[0]) if len(asked) == 1 else ANY_TYPE
        return self._labels.candidates(table, options.type, options.skip_unknown, from_answers)

    def _discoveries(self, options: PredictOptions, queries: np.ndarray, tails: np.ndarray | None) -> Rows:
        triples, priorities = NO_TRIPLES, np.empty(0)
        if len(queries):
            relation, listed_heads = int(queries[0, 1]), read_labels(options.head_candidates, "entity")
            heads = self._labels.candidates(listed_heads, options.head_type, options.skip_unknown, relation)
            triples, priorities = discover(self.scoring, relation, options.top, heads, tails)
        return self.scoring.triple_scores(triples).with_columns(rank=1 + np.arange(len(triples)), priority=priorities)

    def _audited(self, relations: list[str]) -> np.ndarray:
        model, triples = self.trained.model, self.graph.triples
        if model.memorises:
            raise PatheError(
                f"a {model.name} model remembers the facts that it was trained on, so each would vouch for itself; "
                f"audit with one that was trained with {option('model', 'bridge')}"
            )
        if relations:
            triples = triples[np.isin(triples[:, 1], self._labels.relations(relations))]
        if not len(triples):
            raise PatheError(f"the graph has no fact of {' or '.join(relations)}")
        return triples

    def _path_relations(self, options: Options) -> np.ndarray | None:
        """bool, for each relation that paths may walk, derived ones included: whether they are allowed to."""
        if not options.restricts_paths:
            return None
        labels = self._explainer.graph.relations

        def chosen(relations: Relations) -> np.ndarray:
            texts = pl.Series(listed(relations), dtype=pl.String)
            ids = self.path_names.find_relations(texts)
            by_label = (ids < 0) | texts.is_in(labels).to_numpy()
            ids[by_label] = look_up(texts.filter(by_label), labels, "relation")
            return np.isin(np.arange(len(labels)), ids)

        allowed = chosen(options.via) if options.via else np.ones(len(labels), bool)
        allowed &= ~chosen(options.avoid)
        if not allowed.any():
            raise PatheError(f"{option('avoid')} leaves no relation for a path; avoid fewer")
        return allowed

    def _frame(
        self, rows: Rows, options: Options, path_relations: np.ndarray | None, queries: np.ndarray | None = None
    ) -> pl.DataFrame:
        """queries: [n, 3], what each row answers, if it was not scored as a whole triple."""
        frame = result_frame(self.names, rows)
        if not options.explains:
            return frame
        given = rows.triples if queries is None else queries
        from_head, from_tail = given[:, 0] != OPEN, given[:, 2] != OPEN
        found = self._explainer.explain(rows.triples, from_head, from_tail, path_relations)
        no_path = PRIOR_ALONE if path_relations is None else NONE_ALLOWED
        return frame.hstack(explanation_columns(self.graph, self.path_names, found, no_path))


def _check_queries(table: Table) -> None:
    empty = table.frame.select(pl.sum_horizontal(pl.all().is_null())).to_series()
    if len(wrong := (empty != 1).arg_true()):
        raise PatheError(
            f"{table.where}, query {wrong[0] + 1}: {3 - empty[wrong[0]]} of head, relation and tail are given; "
            "give two and leave the third empty. Whole triples go to pathe score"
        )


def _confident(rows: Rows, least: float | None) -> Rows:
    return rows if least is None else rows.take(np.flatnonzero(rows["confidence"] >= least))


def _chunks(count: int) -> list[slice]:
    """At least one, so that a result with no row still has its columns."""
    return [slice(start, start + _ROWS) for start in range(0, max(1, count), _ROWS)]


def _tracked(items: list[Any], title: str, shown: bool) -> Iterable[Any]:
    """The items, under a progress bar."""
    if not shown:
        yield from items
        return
    with progress_bar(title) as update:
        for done, item in enumerate(items, 1):
            yield item
            update(done / len(items), "")
