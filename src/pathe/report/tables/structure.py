"""The sizes of the graphs, and their structural metrics."""

from collections.abc import Mapping

from pathe.report.results import ARTICLE_GRAPHS, FAMILIES, GRAPHS, OTHER_GRAPHS, SPLITS, Results, pick
from pathe.report.table import Row, Table, beside
from pathe.report.tables.layout import Tables, across

_SIZES = {
    "Entities": "num_entities",
    "Relations": "num_relations",
    "Train": "num_triples_train",
    "Valid": "num_triples_valid",
    "Test": "num_triples_test",
}
_SPLIT_SIZES = {
    "Relations": "train_num_relations",
    "Training entities": "train_num_entities",
    "Training triples": "train_num_triples",
    "Inference entities": "inference_num_entities",
    "Inference triples": "inference_num_triples",
}


def sizes(results: Results) -> Tables:
    def rows(graphs: Mapping[str, str], section: str, columns: Mapping[str, str]) -> list[Row]:
        found: dict[str, Row] = {graph: {"Graph": title} for graph, title in graphs.items()}
        for graph, row in found.items():
            for column, name in columns.items():
                measured = pick(results.read(f"structure/{graph}"), name)
                row |= beside(column, measured, results.quoted(section, name, graph))
        return list(found.values())

    return {
        "graphs": Table(
            title="Sizes of the graphs",
            rows=rows(GRAPHS, "structure", _SIZES),
            notes=["Entities and held-out triples are those of the protocol seen: each entity occurs in training."],
        ),
        "splits": Table(title="Sizes of the inductive splits", rows=rows(SPLITS, "inductive_structure", _SPLIT_SIZES)),
    }


def structure(results: Results) -> Tables:
    def table(title: str, graphs: Mapping[str, str], section: str, note: str) -> Table:
        rows = across(
            "Metric",
            results.quoted_names(section),
            graphs,
            lambda name, graph: pick(results.read(f"structure/{graph}"), name),
            lambda name, graph: results.quoted(section, name, graph),
        )
        return Table(title=title, rows=rows, notes=[note], digits=",.5g")

    sampled = (
        "Of the training triples. Walks, reach, distances and three-step meta-paths are sampled, as is the clustering "
        "of a large graph, so they agree with a quoted value only statistically."
    )
    vocabulary = (
        "Both graphs of a split have the training relations, so the relation counts and overlaps cannot differ."
    )
    return {
        "graphs": table("Structure of the article's graphs", ARTICLE_GRAPHS, "structure", sampled),
        "other_graphs": table("Structure of the other graphs", OTHER_GRAPHS, "structure", sampled),
        **{
            f"{family}_splits": table(
                f"Structure of the inductive splits of {GRAPHS[family]}",
                {split: split.rpartition("_")[2] for split in splits},
                "inductive_structure",
                vocabulary,
            )
            for family, splits in FAMILIES.items()
        },
    }
