"""Rows for `dvc plots`, which sets them beside those of another commit or experiment."""

import math
from typing import Any

from pathe.report.results import GRAPHS, MODELS, PATH_RUNS, SPLITS, Results, run_name

Rows = list[dict[str, Any]]


def _bars(results: Results, graphs: dict[str, str], models: list[str], protocol: str, score: str) -> Rows:
    return [
        {"run": f"{title}: {MODELS[model]}", score: run[protocol][score]}
        for graph, title in graphs.items()
        for model in models
        if (run := results.read(run_name(model, graph)))
    ]


def _paths(results: Results, graph: str) -> Rows:
    rows = []
    for count, change in PATH_RUNS.items():
        scores, quoted = results.scores(graph + change), results.quoted("paths", graph, "mrr", count)
        rows.append({"paths": count, "mrr": scores and scores["mrr"], "mrr_quoted": quoted and quoted.value})
    return rows


def _by_degree(results: Results, graph: str) -> Rows:
    """A bin stands at the logarithm of its queries' median degree."""
    studies = {model: study["by_degree"] for model in MODELS if (study := results.study(graph, model))}
    return [
        {"log2_degree": round(math.log2(group["median_degree"]), 3)}
        | {model: studies[model][name]["mrr"] if model in studies else None for model in MODELS}
        for name, group in next(iter(studies.values()), {}).items()
        if group["queries"]
    ]


def comparisons(results: Results) -> dict[str, Rows]:
    return {
        "links": _bars(results, GRAPHS, list(MODELS), "seen", "mrr"),
        "inductive": _bars(results, SPLITS, ["pathe", "bridge"], "sampled", "hits10"),
        "paths": _paths(results, "fb15k237"),
        **{f"degree_{graph}": _by_degree(results, graph) for graph in ("fb15k237", "wn18rr")},
    }
