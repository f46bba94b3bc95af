"""The query-level analyses."""

import math
from collections.abc import Iterator
from typing import Any

from pathe.analysis.pooling import CONTROLS, pooled_regression, reweighted_mrr
from pathe.report.results import ARTICLE_GRAPHS, GRAPHS, MODELS, Results, pick
from pathe.report.table import NOT_RUN, UNDEFINED, Cell, Row, Table, beside
from pathe.report.tables.layout import Tables, across

_QUERIES = "Test queries of the protocol seen; degrees and contexts are those of the training triples."
_K = "k counts the answer and the rivals with the very same relational context."
_DEPENDENT = "Queries share triples and entities, so they are no independent sample, and no standard error is given."
_GROUP = {
    "queries": "Queries",
    "mrr": "MRR",
    "hits1": "Hits@1",
    "hits10": "Hits@10",
    "median_degree": "Median degree",
    "share_k_is_1": "Share with k = 1",
}
_GROUPINGS = {
    "by_side": ("the missing end", "Side"),
    "by_coarse_degree": ("the answer's degree, in four bins", "Degree"),
    "by_degree_quintile": ("quintile of the answer's degree", "Degree"),
    "by_k": ("class size", "k"),
}
_GRIDS = {
    "by_degree_and_k": "the answer's degree and class size",
    "by_degree_decile_and_k": "decile of the answer's degree, for unique and shared contexts",
}


def _range(name: str) -> str:
    """With an en dash, which a spreadsheet does not take for a date."""
    return name.replace("-", "–")


def _studies(results: Results) -> Iterator[tuple[Row, dict[str, Any]]]:
    """The first cells of its rows, and the study, for each graph and model that has one."""
    for graph, title in GRAPHS.items():
        for model, name in MODELS.items():
            if study := results.study(graph, model):
                yield {"Graph": title, "Model": name}, study


def _unrun(results: Results) -> list[str]:
    missing = [title for graph, title in GRAPHS.items() if results.read(f"queries/{graph}") is None]
    return [f"Not run: {', '.join(missing)}."] if missing else []


def _ceiling(results: Results) -> Table:
    rows = across(
        "Quantity",
        results.quoted_names("ceiling"),
        GRAPHS,
        lambda name, graph: pick(results.read(f"queries/{graph}"), "ceiling", name),
        lambda name, graph: results.quoted("ceiling", name, graph),
    )
    bound = (
        "The ceilings suppose that the answer's class always comes first. They bound a model that sees contexts "
        "alone, not one that reads paths. Only the realistic one breaks ties as the reported MRRs do."
    )
    return Table(title="Context classes and the MRR ceiling", rows=rows, notes=[_QUERIES, _K, bound])


def _by_degree(results: Results) -> Tables:
    scores, counts, retained = [], [], []
    for graph, title in GRAPHS.items():
        studies = {model: results.study(graph, model) for model in MODELS}
        any_study = next(filter(None, studies.values()), None)
        names = any_study["by_degree"] if any_study else results.quoted_names("degree", graph)
        for name in dict.fromkeys(["overall", *names]):
            path = ("overall",) if name == "overall" else ("by_degree", name)
            first: Row = {"Graph": title, "Degree": _range(name)}
            place = "degree", graph, name
            row = dict(first)
            for model, study in studies.items():
                row |= beside(MODELS[model], pick(study, *path, "mrr"), results.quoted(*place, model))
            scores.append(row)

            queries = pick(any_study, *path, "queries")
            row = first | beside("Queries", queries, results.quoted(*place, "queries"))
            row["Share"] = queries / any_study["overall"]["queries"] if any_study else NOT_RUN
            hits = pick(studies["pathe"], *path, "hits10")
            counts.append(row | beside("Hits@10 of PathE", hits, results.quoted(*place, "pathe_hits10")))

            if studies["complex"] or graph in ARTICLE_GRAPHS:
                row = dict(first)
                for model in ("pathe", "bridge", "popularity"):
                    share = pick(studies["complex"] and studies[model], "retained_share", name)
                    row |= beside(MODELS[model], share, results.quoted(*place, f"{model}_retained"))
                retained.append(row)
    later = (
        "The quoted scores of PathE are from the authors' later evaluation, so they differ a little from the article's."
    )
    general = "Compare the models before reading a degree effect as one of entity-agnostic models."
    return {
        "degree_mrr": Table(title="MRR by the answer's degree", rows=scores, notes=[_QUERIES, later, general]),
        "degree_queries": Table(title="Queries by the answer's degree", rows=counts, notes=[_QUERIES]),
        "retained_share": Table(title="MRR as a share of ComplEx's", rows=retained, notes=[_QUERIES], digits=".2f"),
    }


def _associations(results: Results, key: str, title: str, meaning: str) -> Table:
    def of_model(model: str) -> list[Row]:
        return across(
            "Covariate",
            results.quoted_names(key, "pathe"),
            GRAPHS,
            lambda name, graph: pick(results.study(graph, model), key, name),
            lambda name, graph: results.quoted(key, model, name, graph),
        )

    rows = [{"Model": label, **row} for model, label in MODELS.items() for row in of_model(model)]
    return Table(title=title, rows=rows, notes=[_QUERIES, _K, meaning, _DEPENDENT], digits=".2f")


def _reweighted(results: Results) -> Table:
    def mrr(model: str, rates: str, shares: str) -> Cell:
        first, second = results.study(rates, model), results.study(shares, model)
        if not first or not second:
            return NOT_RUN
        found = reweighted_mrr(
            [group["mrr"] for group in first["by_degree"].values()],
            [group["queries"] for group in second["by_degree"].values()],
        )
        return UNDEFINED if found is None else found

    rows = []
    for model, label in MODELS.items():
        for rates, title in GRAPHS.items():
            if results.study(rates, model) or results.quoted_names("reweighted_mrr", model, rates):
                row: Row = {"Model": label, "MRR of": title}
                for shares, column in GRAPHS.items():
                    row |= beside(
                        column, mrr(model, rates, shares), results.quoted("reweighted_mrr", model, rates, shares)
                    )
                rows.append(row)
    note = (
        "The row's MRR in each degree bin, averaged with the column's shares of queries. Bins that the row's graph "
        "lacks are left out, so a cell of two unlike graphs can rest on few queries."
    )
    return Table(title="MRR under another graph's degrees", rows=rows, notes=[_QUERIES, note])


def _pooled(results: Results) -> Table:
    reference, *others = GRAPHS
    rows = []
    for model, label in MODELS.items():
        graphs = {graph: study["moments"] for graph in GRAPHS if (study := results.study(graph, model))}
        if len(graphs) < 2 or reference not in graphs:
            continue
        sizes = {graph: pick(results.read(f"queries/{graph}"), "entities") for graph in graphs}
        total = sum(moments["n"] for moments in graphs.values())
        fits = {name: pooled_regression(graphs, count) for name, count in CONTROLS.items()}
        fits["ln_size_ratio"] = None, {graph: math.log(size / sizes[reference]) for graph, size in sizes.items()}
        fits["share_of_queries"] = None, {graph: moments["n"] / total for graph, moments in graphs.items()}
        for name, (r2, values) in fits.items():
            place = "pooled_regression", model, name
            row: Row = {"Model": label, "Row": name} | beside("R²", r2, results.quoted(*place, "r2"))
            for graph in others:
                row |= beside(GRAPHS[graph], values.get(graph, NOT_RUN), results.quoted(*place, graph))
            rows.append(row)
    notes = [
        "Least squares of ln(rank) over the queries of all graphs that were run; a cell is the graph's gap to "
        "FB15k-237. The quoted fits pool other graphs, so only the gaps of graph_only are comparable.",
        "Ranks are not divided by the number of entities, so a gap includes size: ln_size_ratio is the gap that "
        "guessing would have.",
        _DEPENDENT,
    ]
    return Table(title="Pooled regression of ln(rank)", rows=rows, notes=[_QUERIES, *notes], digits=".2f")


def _groups(results: Results) -> Tables:
    tables, notes = {}, [_QUERIES, _K, *_unrun(results)]
    for key, (title, heading) in _GROUPINGS.items():
        rows = [
            first | {heading: _range(name)} | {column: group[field] for field, column in _GROUP.items()}
            for first, study in _studies(results)
            for name, group in study[key].items()
            if group["queries"]
        ]
        tables[key] = Table(title=f"Scores by {title}", rows=rows, notes=notes, formats={"Median degree": ",g"})
    for key, title in _GRIDS.items():
        rows = []
        for first, study in _studies(results):
            for degree, cells in study[key].items():
                row = first | {"Degree": _range(degree)}
                for k, cell in cells.items():
                    row |= {f"MRR, k {_range(k)}": cell["mrr"], f"Queries, k {_range(k)}": cell["queries"]}
                if any(cell["queries"] for cell in cells.values()):
                    rows.append(row)
        tables[key] = Table(title=f"MRR by {title}", rows=rows, notes=notes)
    return tables


def _comparisons(results: Results) -> Tables:
    notes = [_QUERIES, *_unrun(results)]
    columns = {"better": "Better", "worse": "Worse", "mrr_of_the_better": "MRR of the better"}
    against = [
        first
        | {"MRR": study["overall"]["mrr"], "Hits@1": study["overall"]["hits1"]}
        | {columns[name]: value for name, value in study.get("against_popularity", {}).items()}
        for first, study in _studies(results)
    ]
    meaning = (
        "The shares of queries ranked strictly better and worse than by popularity, and the MRR of the better rank."
    )
    agreement: list[Row] = [
        {"Graph": title, "Models": " and ".join(MODELS[model] for model in pair["models"])}
        | {"Spearman": pick(pair, "spearman")}
        for graph, title in GRAPHS.items()
        for pair in (results.read(f"queries/{graph}") or {}).get("agreement", [])
    ]
    return {
        "against_popularity": Table(title="Query by query against popularity", rows=against, notes=[*notes, meaning]),
        "agreement": Table(title="Correlation of two models' ranks", rows=agreement, notes=notes, digits=".2f"),
    }


def queries(results: Results) -> Tables:
    return {
        "ceiling": _ceiling(results),
        **_by_degree(results),
        "reweighted": _reweighted(results),
        "spearman": _associations(
            results,
            "spearman_with_rank",
            "Spearman correlation of the rank with each covariate",
            "Negative: more goes with a better rank. A name with given is a partial correlation.",
        ),
        "regression": _associations(
            results,
            "standardised_ols",
            "Standardised regression of ln(rank) within a graph",
            "On ln(1 + x) of all five covariates, which are correlated. Negative: more goes with a better rank.",
        ),
        "pooled": _pooled(results),
        **_groups(results),
        **_comparisons(results),
    }
