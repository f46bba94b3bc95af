"""Test scores: links, relations, inductive links and ablations."""

from collections.abc import Sequence

from pathe.report.results import (
    ABLATED_GRAPHS,
    ABLATIONS,
    FAMILIES,
    GRAPHS,
    MODELS,
    PATH_RUNS,
    RELATION_GRAPHS,
    SCORES,
    Record,
    Results,
    pick,
    run_name,
)
from pathe.report.table import MARK, Row, Table, beside
from pathe.report.tables.layout import Tables, mean_of

_SEEN = "Test split, protocol seen: filtered ranks among the entities of the training triples. One seed."
_ALL = "Test split, protocol all: every triple, with filtered ranks among the entities of every split. One seed."


def _scores(results: Results, run: Record, protocol: str, names: Sequence[str], *place: str) -> Row:
    row: Row = {}
    for name in names:
        row |= beside(SCORES[name], pick(run, protocol, name), results.quoted(*place, name))
    return row


def _models(results: Results, section: str, graph: str, runs: dict[str, Record], protocol: str) -> list[Row]:
    """A row for each of our models, and one for each other model that is quoted."""
    return [
        {"Graph": GRAPHS[graph], "Model": MODELS.get(model, model)}
        | _scores(results, runs.get(model), protocol, ("mrr", "hits1", "hits10"), section, graph, model)
        for model in dict.fromkeys([*runs, *results.quoted_names(section, graph)])
    ]


def links(results: Results) -> Tables:
    def rows(protocol: str) -> list[Row]:
        runs = {graph: {model: results.read(run_name(model, graph)) for model in MODELS} for graph in GRAPHS}
        return [row for graph in GRAPHS for row in _models(results, f"links_{protocol}", graph, runs[graph], protocol)]

    return {
        "seen": Table(title="Link prediction, as the article measures it", rows=rows("seen"), notes=[_SEEN]),
        "all": Table(title="Link prediction, on the whole test files", rows=rows("all"), notes=[_ALL]),
    }


def _with_popularity(results: Results, name: str) -> dict[str, Record]:
    """Popularity has no run of its own here, but every run's metrics hold its scores on the same queries."""
    runs = {model: results.read(run_name(model, name)) for model in ("pathe", "bridge")}
    return runs | {"popularity": next((run["popularity"] for run in runs.values() if run), None)}


def relations(results: Results) -> Tables:
    rows = []
    for graph in RELATION_GRAPHS:
        rows += _models(results, "relations", graph, _with_popularity(results, f"relations_{graph}"), "seen")
    notes = [
        "Test split, protocol seen: the filtered rank of a triple's relation among all relations. One seed.",
        "WN18RR has 11 relations, so a guess has a Hits@10 of about 0.91 there.",
    ]
    return {"relations": Table(title="Relation prediction", rows=rows, notes=notes)}


def inductive(results: Results) -> Tables:
    def rows(protocol: str, score: str) -> list[Row]:
        section, found = f"inductive_{score}", []
        others = [model for model in results.quoted_names(section) if model not in MODELS]
        for family, splits in FAMILIES.items():
            cells: dict[str, Row] = {split: {} for split in splits}
            for split, row in cells.items():
                for model, run in _with_popularity(results, split).items():
                    row |= beside(MODELS[model], pick(run, protocol, score), results.quoted(section, model, split))
                row |= {model + MARK: results.quoted(section, model, split) for model in others}
            means = {column: mean_of([row[column] for row in cells.values()]) for column in cells[f"{family}_v1"]}
            means |= {model + MARK: mean for model in others if (mean := results.quoted(section, model, family))}
            titles = [*splits.values(), f"{GRAPHS[family]}, mean"]
            found += [{"Split": title, **row} for title, row in zip(titles, [*cells.values(), means], strict=True)]
        return found

    sampled = (
        "Test split of the inference graph, protocol sampled: each answer against 50 drawn rivals, as the mean of five "
        "draws. One training seed. Checkpoints are chosen on the training graph; the article's, on the inference graph."
    )
    return {
        "hits10": Table(title="Inductive link prediction: Hits@10", rows=rows("sampled", "hits10"), notes=[sampled]),
        "mrr": Table(title="Inductive link prediction: MRR among all entities", rows=rows("all", "mrr"), notes=[_ALL]),
    }


def ablations(results: Results) -> Tables:
    changed, counted = [], []
    for graph, title in ABLATED_GRAPHS.items():
        full = results.read(graph)
        for change, variant in ABLATIONS.items():
            run = results.read(graph + change)
            place = ("ablations", graph + change) if change else ("links_seen", graph, "pathe")
            row: Row = {"Graph": title, "Variant": variant} | _scores(results, run, "seen", ("mrr", "hits10"), *place)
            gain = run["seen"]["mrr"] - full["seen"]["mrr"] if change and run and full else None
            changed.append(row | {"Change in MRR": gain, "Parameters": pick(run, "parameters")})
        for paths, change in PATH_RUNS.items():
            scores = results.scores(graph + change)
            row = {"Graph": title, "Paths": paths}
            for name, column in SCORES.items():
                row |= beside(column, pick(scores, name), results.quoted("paths", graph, name, paths))
            counted.append(row)
    confounded = "The quoted CoDEx-L runs also differ from one another in width or in aggregator layers."
    later = "The quoted Hits@10 of a changed model is from the authors' later evaluation of its checkpoint."
    positions = "No positions numbers the tokens from left to right, as the authors' disabled code suggests."
    return {
        "components": Table(
            title="PathE with one part changed",
            rows=changed,
            notes=[_SEEN, positions, confounded, later],
        ),
        "paths": Table(title="PathE by paths per triple", rows=counted, notes=[_SEEN, confounded]),
    }
