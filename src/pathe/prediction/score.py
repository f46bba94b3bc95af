"""The verb `score`: given triples, or the graph's own facts worst first."""

from dataclasses import replace
from typing import Any

import polars as pl

from pathe.io.columns import Columns
from pathe.prediction.delivery import Out, check_out, deliver, is_page
from pathe.prediction.labels import read_triples
from pathe.prediction.opening import ModelSource, open_predictor
from pathe.prediction.options import Relations, ScoreOptions


def score(
    model: ModelSource,
    graph: Any,
    triples: Any = None,
    *,
    relation: Relations = (),
    top: int | None = None,
    skip_unknown: bool = False,
    explain: bool = False,
    via: Relations = (),
    avoid: Relations = (),
    names: Any = None,
    columns: Columns = None,
    out: Out = None,
    progress: bool = False,
) -> pl.DataFrame | None:
    """Score a file or frame of triples in its order, or with none audit the graph's facts, worst first.

    A score is the mean of what `predict` gives the triple from its two ends. A stated fact and its twins are hidden
    while it is scored. Rows hold head, relation, tail, score, rank, known, confidence, head_degree, tail_degree and
    path_found.
    relation, top: audit only the facts of these relations, and keep only so many of the worst.
    via, avoid: explain by paths of these relations alone, or of any but these.
    names: a table of id, name and type, or a list of such tables.
    out: a file to write, or a function to hand the batches to, in place of returning one frame.
    """
    options = ScoreOptions(
        triples=triples, relation=relation, top=top, skip_unknown=skip_unknown, explain=explain, via=via, avoid=avoid
    )
    check_out(out, model, graph, triples, names, pages=True)
    predictor = open_predictor(model, graph, columns, names, out=out, beside=[triples, out])
    is_whole_audit = triples is None and top is None
    options = replace(
        options,
        triples=read_triples(triples, predictor.graph, columns),
        explain=explain or (is_page(out) and predictor.can_explain and not is_whole_audit),
    )
    batches = predictor.score_batches(options, progress)
    if is_page(out):
        from pathe.prediction.page import write_page

        write_page(batches, out, predictor, options, model, graph)
        return None
    return deliver(batches, out)
