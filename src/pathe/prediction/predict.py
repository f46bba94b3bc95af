"""The verb `predict`: the best answers to one query or to many, or the best new pairs of a relation."""

from dataclasses import replace
from typing import Any

import polars as pl

from pathe.io.columns import Columns
from pathe.prediction.delivery import Out, check_out, deliver, is_page
from pathe.prediction.labels import Column, read_labels, read_triples
from pathe.prediction.opening import Config, ModelSource, open_predictor
from pathe.prediction.options import PredictOptions, Relations


def predict(
    model: ModelSource,
    graph: Any,
    *,
    head: str | None = None,
    relation: str | None = None,
    tail: str | None = None,
    queries: Any = None,
    top: int = 10,
    candidates: Any = None,
    type: str | None = None,
    head_candidates: Any = None,
    head_type: str | None = None,
    include_known: bool = False,
    min_confidence: float | None = None,
    skip_unknown: bool = False,
    explain: bool = False,
    via: Relations = (),
    avoid: Relations = (),
    names: Any = None,
    columns: Columns = None,
    config: Config = None,
    out: Out = None,
    progress: bool = False,
) -> pl.DataFrame | None:
    """Rank the missing part of a triple: rows of head, relation, tail, score, rank, known and confidence.

    Give two of head, relation and tail; or queries, a table with one of the three empty in each row; or a relation
    alone, for its best new pairs over the whole graph.
    candidates, type: the answers allowed, as a file, frame or list of labels, or as a type of the entity table.
    With a relation alone they restrict the tails, and head_candidates and head_type the heads.
    min_confidence: leave out the rows below it, which may be all of a query's.
    via, avoid: explain by paths of these relations alone, or of any but these.
    names: a table of id, name and type, or a list of such tables.
    config: settings that shape no weight, such as {"model.senders": 2048}, for this call alone.
    out: a file to write, or a function to hand the batches to, in place of returning one frame.
    """
    options = PredictOptions(
        head=head,
        relation=relation,
        tail=tail,
        queries=queries,
        top=top,
        candidates=candidates,
        type=type,
        head_candidates=head_candidates,
        head_type=head_type,
        include_known=include_known,
        min_confidence=min_confidence,
        skip_unknown=skip_unknown,
        explain=explain,
        via=via,
        avoid=avoid,
    )
    check_out(out, model, graph, queries, candidates, head_candidates, names, config, pages=True)
    predictor = open_predictor(
        model, graph, columns, names, config, out, beside=[queries, candidates, head_candidates, out]
    )
    table = read_triples(queries, predictor.graph, columns, queries=True)
    asks_relation = table.frame["relation"].has_nulls() if table else relation is None
    column: Column = "relation" if asks_relation else "entity"
    options = replace(
        options,
        queries=table,
        candidates=read_labels(candidates, column),
        head_candidates=read_labels(head_candidates, "entity"),
        explain=explain or (is_page(out) and predictor.can_explain),
    )
    batches = predictor.predict_batches(options, progress)
    if is_page(out):
        from pathe.prediction.page import write_page

        write_page(batches, out, predictor, options, model, graph)
        return None
    return deliver(batches, out)
