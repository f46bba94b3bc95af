"""Results that have peers of their own, and are never mixed with the others: with no training, and with text."""

import math
from statistics import fmean

from pathe.report.results import FAMILIES, GRAPHS, INGRAM, Record, Results, pick, pretrained_run
from pathe.report.table import MARK, NOT_RUN, Cell, Row, Table
from pathe.report.tables.layout import Tables, mean_of

_ERROR = "Standard error"
_ZERO_SHOT = (
    "Filtered MRR with no training on the graph: every held-out triple, both ends, among all entities, and a tie ranks "
    "last. The standard error is over triples, of one pretrained model."
)
_PRETRAINING = (
    "pretrained was trained on the training splits of FB15k-237, WN18RR and CoDEx-M, as were all peers but KG-ICL, "
    "which saw a NELL graph. SEMMA also reads the relations' names."
)
_INGRAM = (
    "Test split. Of the test triples, 86 to 88% of FB's are training triples of FB15k-237, and 11 to 25% of WK's of "
    "CoDEx-M. None of NL's is in a pretraining graph, so only those five graphs, drawn from NELL, are a new domain."
)
_GRAIL = (
    "The validation and test files of the inference graph, merged. Every one of those triples is a training triple of "
    "FB15k-237 or WN18RR, so these graphs are no new domain."
)


def _row(results: Results, graph: str) -> Row:
    run = results.read(pretrained_run(graph))
    peers = {peer + MARK: results.quoted("zero_shot", peer, graph) for peer in results.quoted_names("zero_shot")}
    return {
        "pretrained": pick(run, "all", "mrr"),
        _ERROR: run and run["all"]["mrr_error"],
        "popularity": run and run["popularity"]["all"]["mrr"],
        **peers,
    }


def _mean_row(rows: list[Row]) -> Row:
    errors = [error for row in rows if isinstance(error := row[_ERROR], float)]
    error = math.sqrt(fmean(error**2 for error in errors) / len(rows)) if len(errors) == len(rows) else None
    return {column: mean_of([row[column] for row in rows]) for column in rows[0]} | {_ERROR: error}


def _rows(results: Results, graphs: dict[str, str], means: dict[str, str]) -> list[Row]:
    """means: the title of each further row, and how the names of its graphs begin."""
    rows = {graph: _row(results, graph) for graph in graphs}
    found: list[Row] = [{"Graph": graphs[graph], **row} for graph, row in rows.items()]
    for title, prefix in means.items():
        found.append({"Graph": title, **_mean_row([row for graph, row in rows.items() if graph.startswith(prefix)])})
    return found


def pretrained(results: Results) -> Tables:
    ingram = _rows(results, INGRAM, {"all 13, mean": "ingram", "the five of NELL, mean": "ingram_nl"})
    grail = [
        row
        for family, splits in FAMILIES.items()
        for row in _rows(results, splits, {f"{GRAPHS[family]}, mean": family})
    ]
    others = _rows(results, {graph: GRAPHS[graph] for graph in ("kinships", "umls")}, {})
    return {
        "ingram": Table(title="No training: InGram's graphs", rows=ingram, notes=[_ZERO_SHOT, _INGRAM, _PRETRAINING]),
        "grail": Table(title="No training: GraIL's graphs", rows=grail, notes=[_ZERO_SHOT, _GRAIL, _PRETRAINING]),
        "others": Table(
            title="No training: small dense graphs",
            rows=others,
            notes=[_ZERO_SHOT, "Test split. None of its triples is in a pretraining graph."],
        ),
    }


def _scores(run: Record) -> dict[str, Cell]:
    if run is None:
        return {"MRR": NOT_RUN}
    scores = run["all"]
    return {"MRR": scores["mrr"], _ERROR: scores["mrr_error"], "Hits@1": scores["hits1"], "Hits@10": scores["hits10"]}


def text(results: Results) -> Tables:
    rows: list[Row] = [{"Model": "bridge, with text", **_scores(results.read("bridge_text_wn18rr"))}]
    for peer in results.quoted_names("with_text"):
        rows.append({"Model": peer, "MRR" + MARK: results.quoted("with_text", peer, "wn18rr")})
    notes = [
        "Test split, protocol all. One seed. Every model here reads each entity's name and WordNet gloss, so none "
        "compares with a result from structure alone."
    ]
    return {"wn18rr": Table(title="Link prediction with text: WN18RR", rows=rows, notes=notes)}
