"""From rows of ids to the frames that the user gets."""

from typing import Any

import numpy as np
import polars as pl

from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE
from pathe.prediction.explanations import Explanation
from pathe.prediction.names import Names
from pathe.prediction.rows import Rows, as_triples

PRIOR_ALONE = "no path raises this score: the prior alone carries it"
NONE_ALLOWED = "no path through the chosen relations raises this score"

_PATH = pl.Struct(
    {
        "weight": pl.Float64,
        "triples": pl.List(pl.List(pl.String)),
        "derived": pl.List(pl.Boolean),
        "support": pl.Int64,
        "cases": pl.Int64,
        "sampled": pl.Boolean,
    }
)


def result_frame(names: Names, rows: Rows) -> pl.DataFrame:
    """The triples by label, score, rank, known, the rows' further columns, and the names if there are any."""
    graph = names.graph
    columns = _labels(graph.entities, graph.relations, rows.triples)
    values = {"score": rows["score"], "rank": rows["rank"], "known": graph.contains(rows.triples)} | rows.columns
    columns |= {name: pl.Series(column, nan_to_null=True) for name, column in values.items()}
    if names.has_names:
        shown = _labels(names.entities, names.relations, rows.triples)
        fields = ("head", "tail") if names.relations == graph.relations else TRIPLE
        columns |= {f"{field}_name": shown[field] for field in fields}
    return pl.DataFrame(columns)


def _labels(entities: pl.Series, relations: tuple[str, ...], triples: np.ndarray) -> dict[str, pl.Series]:
    heads, relation_ids, tails = triples.T
    # Indexing, unlike `gather`, starts no query engine.
    labels = entities[heads], pl.Series(relations, dtype=pl.String)[relation_ids], entities[tails]
    return dict(zip(TRIPLE, labels, strict=True))


def explanation_columns(
    graph: Graph, path_names: Names, found: list[list[Explanation]], no_path: str
) -> list[pl.Series]:
    """`explanation` and `paths`. A row with no path has the one line `no_path`."""
    lines = [[_line(path_names, each.path.edges) for each in row] or [no_path] for row in found]
    paths = [[_path(graph, path_names.graph, each) for each in row] for row in found]
    return [pl.Series("explanation", lines, pl.List(pl.String)), pl.Series("paths", paths, pl.List(_PATH))]


def _path(graph: Graph, path_graph: Graph, explanation: Explanation) -> dict[str, Any]:
    triples = as_triples(explanation.path.edges, path_graph).tolist()
    entities, relations = path_graph.entities, path_graph.relations
    return {
        "weight": explanation.path.weight,
        "triples": [[entities[head], relations[relation], entities[tail]] for head, relation, tail in triples],
        "derived": [relation >= graph.num_relations for _, relation, _ in triples],
        **vars(explanation.count),
    }


def _line(names: Names, edges: np.ndarray) -> str:
    line = names.entities[int(edges[0, 0])]
    for _, edge_type, target in edges.tolist():
        backward, relation = divmod(edge_type, names.graph.num_relations)
        line += (" ←{}— {}" if backward else " —{}→ {}").format(names.relations[relation], names.entities[target])
    return line


def cases_text(path: dict[str, Any]) -> str:
    """How often the pattern of one of `paths` holds: "31 of 40"."""
    if not path["cases"]:
        return "no other case"
    return f"{path['support']:,} of {'a sample of ' if path['sampled'] else ''}{path['cases']:,}"
