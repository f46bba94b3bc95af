"""Structure against scores, from graph to graph."""

from collections.abc import Mapping
from typing import Any

from pathe.report.results import GRAPHS, MODELS, Results, pick
from pathe.report.table import Row, Table, beside
from pathe.report.tables.layout import Tables, across

_TARGETS = {"link_mrr": "MRR", "link_hits10": "Hits@10", "link_efficiency": "MRR per million"}
_COEFFICIENTS = {"pearson": "Pearson", "spearman": "Spearman", "kendall": "Kendall"}
_FORMATS = {f"{name} p": ".2g" for name in (*_COEFFICIENTS.values(), "Holm")}
_EXACT = (
    "Exploratory. Each p is exact and two-sided: the share of all orders of the n graphs that give a coefficient at "
    "least as far from zero. Without ties, a rank coefficient's p is at least 0.083 for n = 4 and 0.0028 for n = 6."
)
_READINGS = {
    "effect": "Effect",
    "signs_agree": "Signs agree",
    "spearman_concordance": "Spearman concordance",
    "kendall_concordance": "Kendall concordance",
    "separates_halves": "Separates halves",
}


def _coefficients(results: Results, cell: dict[str, Any], *place: str) -> Row:
    row: Row = {"n": cell["n"]}
    for name, column in _COEFFICIENTS.items():
        row |= beside(column, pick(cell, name), results.quoted(*place, name))
        row[f"{column} p"] = pick(cell, f"{name}_p")
    return row


def _transductive(results: Results, model: str, study: Mapping[str, Any]) -> Tables:
    graphs = ", ".join(GRAPHS[graph] for graph in study["scores"]["link_mrr"])
    sample = (
        f"{MODELS[model]} on the test split, protocol seen, one seed, of: {graphs}. Ranking is easier among fewer "
        "entities, so a metric that goes with a graph's size goes with the scores for that reason alone."
    )
    holm = (
        f"Holm p adjusts Spearman's for all {study['comparisons']} comparisons of this model. The metrics depend on "
        "one another and so do the scores, so rows that agree are no separate evidence."
    )
    tables = {}
    for target, cells in study["cells"].items():
        rows = [
            {"Metric": name}
            | _coefficients(results, cell, "correlations", model, name, target)
            | {"Holm p": pick(cell, "spearman_p_holm")}
            for name, cell in cells.items()
        ]
        tables[f"{model}_{target.removeprefix('link_')}"] = Table(
            title=f"Structure against {_TARGETS[target]}: {MODELS[model]}",
            rows=rows,
            notes=[sample, _EXACT, holm],
            digits=".2f",
            formats=_FORMATS,
        )
    readings = [
        {"Metric": name, "Score": _TARGETS[target], "n": cell["n"], "Spearman p": pick(cell, "spearman_p")}
        | {column: cell[key] for key, column in _READINGS.items()}
        for target, cells in study["cells"].items()
        for name, cell in cells.items()
    ]
    meanings = (
        "Effect names the size of Pearson's r (from 0.1 small, 0.3 medium, 0.5 large), and says nothing of its "
        "certainty. Concordance is positive in the direction that the article expects. A metric separates the halves "
        "if its ranges for the graphs above and below the median score do not meet, which has chance 1/3 for n = 4 "
        "and 1/10 for n = 6."
    )
    intervals = []
    for found in study["bootstrap"]:
        cell, (low, high) = study["cells"][found["target"]][found["metric"]], found["interval"]
        row: Row = {"Metric": found["metric"], "Score": _TARGETS[found["target"]], "n": cell["n"]}
        intervals.append(row | {"Pearson": cell["pearson"], "Pearson p": cell["pearson_p"], "2.5%": low, "97.5%": high})
    chosen = (
        "Resamples of so few graphs, for coefficients chosen because they are large: the intervals are too hopeful."
    )
    return tables | {
        f"{model}_concordance": Table(
            title=f"Concordance of structure and scores: {MODELS[model]}",
            rows=readings,
            notes=[sample, _EXACT, meanings],
            digits=".2f",
            formats=_FORMATS,
        ),
        f"{model}_bootstrap": Table(
            title=f"Bootstrap intervals of the ten largest coefficients: {MODELS[model]}",
            rows=intervals,
            notes=[sample, _EXACT, chosen],
            digits=".2f",
            formats=_FORMATS,
        ),
    }


def _inductive(results: Results, model: str, samples: Mapping[str, Any]) -> Table:
    rows = [
        {"Splits": GRAPHS.get(sample, sample), "Metric": name.removeprefix("inference_")}
        | _coefficients(results, cell, "inductive_correlations", model, name, sample)
        for sample, cells in samples.items()
        for name, cell in cells.items()
    ]
    families = (
        "Metrics of the inference graph; num_relations counts the training relations. The pooled coefficients mostly "
        "tell the two families apart, and their p-values treat splits of one graph as independent: read the others too."
    )
    return Table(
        title=f"Structure against inductive Hits@10: {MODELS[model]}",
        rows=rows,
        notes=[_EXACT, families],
        digits=".2f",
        formats=_FORMATS,
    )


def correlations(results: Results) -> Tables:
    study = results.correlations
    tables: Tables = {}
    for model, found in study["transductive"].items():
        tables |= _transductive(results, model, found)
    for model, found in study["inductive"].items():
        tables[f"{model}_inductive"] = _inductive(results, model, found)

    def profile(key: str, columns: Mapping[str, str]) -> list[Row]:
        profiles = study["profiles"]
        return across(
            "Metric", profiles, columns, lambda name, at: pick(profiles, name, key, at), lambda name, at: None
        )

    first = next(iter(study["profiles"].values()))
    pairs = {pair: " over ".join(GRAPHS[graph] for graph in pair.split()) for pair in first["percent_above"]}
    return tables | {
        "z_scores": Table(
            title="Structural metrics as z-scores over the graphs",
            rows=profile("z", {graph: GRAPHS[graph] for graph in first["z"]}),
            digits=".2f",
        ),
        "differences": Table(
            title="Differences between two graphs, in percent of the second",
            rows=profile("percent_above", pairs),
            digits=",.0f",
        ),
    }
