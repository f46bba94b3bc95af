"""Parameter counts, efficiency and hyperparameters."""

from collections.abc import Mapping

from pathe.report.results import (
    ARTICLE_GRAPHS,
    FAMILIES,
    GRAPHS,
    MODELS,
    RELATION_GRAPHS,
    Results,
    efficiency,
    pick,
    run_name,
)
from pathe.report.table import NOT_RUN, Cell, Row, Table, beside
from pathe.report.tables.layout import Tables, across

_MODULES = {
    "network.path_relations": "path relations",
    "network.link_relations": "link relations",
    "network.encoder.positions": "positions",
    "network.projector.mlp": "fusion MLP",
    "network.projector": "projectors",
    "network.encoder": "encoder",
    "network.aggregator": "aggregator",
    "network.relation_head": "relation head",
    "network.link_": "link head",
}
"""A tensor belongs to the first of these that its name starts with."""


def _module(tensor: str) -> str:
    return next((module for start, module in _MODULES.items() if tensor.startswith(start)), "other")


def parameters(results: Results) -> Tables:
    def count(module: str, graph: str) -> Cell:
        if (model := results.read(f"models/{graph}")) is None:
            return NOT_RUN
        return sum(size for tensor, size in model["tensors"].items() if module in (_module(tensor), "total"))

    def rows(section: str, graphs: Mapping[str, str], prefix: str, *references: str) -> list[Row]:
        found = []
        for graph, title in graphs.items():
            runs = {model: results.read(run_name(model, prefix + graph)) for model in ("pathe", "bridge", *references)}
            for model in dict.fromkeys([*runs, *results.quoted_names(section, graph)]):
                run = runs.get(model)
                size, share = (results.quoted(section, graph, model, key) for key in ("parameters", "efficiency"))
                if run or size or model in ("pathe", "bridge"):
                    row: Row = {"Graph": title, "Model": MODELS.get(model, model)}
                    row |= beside("Parameters", pick(run, "parameters"), size)
                    found.append(row | beside("MRR per million", efficiency(run), share))
        return found

    modules = across(
        "Module",
        [*_MODULES.values(), "other", "total"],
        ARTICLE_GRAPHS,
        count,
        lambda module, graph: results.quoted("modules", module, graph),
    )
    unread = "The quoted counts include values that no computation reads, such as an integer index (other)."
    note = "MRR on the test split under the protocol seen. A quoted count that ends in zeros was published rounded."
    return {
        "modules": Table(title="PathE's parameters by module", rows=modules, notes=[unread]),
        "links": Table(
            title="Efficiency of link prediction",
            rows=rows("links_seen", GRAPHS, "", "complex"),
            notes=[note],
            digits=".2f",
        ),
        "relations": Table(
            title="Efficiency of relation prediction",
            rows=rows("relations", RELATION_GRAPHS, "relations_"),
            notes=[note],
            digits=".2f",
        ),
    }


def hyperparameters(results: Results) -> Tables:
    def settings(run: str) -> dict[str, Cell]:
        config = (results.read(f"models/{run}") or {}).get("config", {})
        return {f"{section}.{key}": value for section, values in config.items() for key, value in values.items()}

    def table(title: str, runs: Mapping[str, str]) -> Table:
        used = {run: settings(run) for run in runs}
        names = [name for run in runs for name in [*used[run], *results.quoted_names("hyperparameters", run)]]
        rows = across(
            "Setting",
            sorted(set(names)),
            runs,
            lambda name, run: used[run].get(name) if used[run] else NOT_RUN,
            lambda name, run: results.quoted("hyperparameters", run, name),
        )
        notes = [
            "The settings that each model was trained with, derived ones included.",
            "The quoted train.batch_size is the true triples of one update, over all its accumulated batches. "
            "model.num_negatives are shared by a whole batch here, and drawn for each query in the article. "
            "train.patience counts validations here, and epochs there.",
        ]
        return Table(title=f"PathE's hyperparameters: {title}", rows=rows, notes=notes, digits="g")

    return {
        "links": table("link prediction", ARTICLE_GRAPHS),
        "relations": table(
            "relation prediction", {f"relations_{graph}": title for graph, title in RELATION_GRAPHS.items()}
        ),
        **{
            f"{family}_splits": table(
                f"the inductive splits of {GRAPHS[family]}", {split: split.rpartition("_")[2] for split in splits}
            )
            for family, splits in FAMILIES.items()
        },
    }
