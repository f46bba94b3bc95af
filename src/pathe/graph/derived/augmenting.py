"""A graph together with the edges that follow from its entity table.

Derived edges follow from the table alone. They cannot give a held-out fact away, and one table's serve every split.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from pathe.graph.derived import attributes
from pathe.graph.derived.mentions import mentions, names_in_names
from pathe.graph.derived.neighbours import similar, similar_in_meaning, similar_names
from pathe.graph.derived.words import Texts, numbered, read_texts
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph

TEXT_KINDS = "mentions", "names", "similar", "meaning"
KINDS = *TEXT_KINDS, "types", "categories", "numbers"
"""Of derived edges. "meaning" needs a sentence encoder."""
MARK = "~"
"""Begins the label of a derived relation or node. It is repeated until no label of the user's begins so."""

Encoder = Callable[[list[str]], np.ndarray]
"""Gives [texts, width] vectors. Equal encoders give equal vectors."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Augmented:
    """A graph's entities and relations keep their numbers here."""

    graph: Graph
    """Entities: the graph's, the table's others by label, then attribute nodes. Relations: its own, then derived."""
    num_entities: int
    """How many of those are entities, and not attribute nodes."""
    kinds: tuple[str, ...]
    """The kind of each derived relation. A relation with no edge is left out."""


@dataclass(frozen=True, eq=False)
class _Edges:
    """The edges of one kind. A number is a row of the table, or past its rows a place in `nodes`."""

    pairs: dict[str, np.ndarray]
    """int32 [n, 2], by relation."""
    nodes: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))


_found: WeakKeyDictionary[EntityTable, dict[Hashable, _Edges]] = WeakKeyDictionary()
_texts: WeakKeyDictionary[EntityTable, Texts] = WeakKeyDictionary()


def kinds_in(table: EntityTable | None, kinds: Sequence[str], encoder: Encoder | None = None) -> tuple[str, ...]:
    """Those of the kinds of which the table gives any edge."""
    return tuple(kind for kind in KINDS if table and kind in kinds and _edges(table, kind, encoder).pairs)


def augment(graph: Graph, kinds: Sequence[str], encoder: Encoder | None = None) -> Augmented:
    """The graph with its table's edges of some kinds. If there are none, that is the graph itself."""
    table, present = graph.table, kinds_in(graph.table, kinds, encoder)
    if not table or not present:
        return Augmented(graph=graph, num_entities=graph.num_entities, kinds=())
    return _joined(graph, table, {kind: _edges(table, kind, encoder) for kind in present})


def joined_rows(table: EntityTable, kind: str, encoder: Encoder | None, among: np.ndarray) -> np.ndarray:
    """[n, 2] pairs of the table's rows that a kind joins. At an attribute node, each row is paired with one other.

    among: bool, for each row whether it may be in a pair.
    """
    edges = _edges(table, kind, encoder)
    pairs = np.concatenate(list(edges.pairs.values()))
    pairs = pairs[among[pairs[:, 0]]]
    if not len(edges.nodes):
        return pairs[among[pairs[:, 1]]]
    # In a random order, since rows that are next to each other may be alike for other reasons.
    rows, nodes = pairs[np.lexsort([np.random.default_rng(0).random(len(pairs)), pairs[:, 1]])].T
    return np.stack([rows[:-1], rows[1:]], axis=1)[nodes[:-1] == nodes[1:]]


def _edges(table: EntityTable, kind: str, encoder: Encoder | None) -> _Edges:
    found, key = _found.setdefault(table, {}), (kind, encoder) if kind == "meaning" else kind
    if key not in found:
        found[key] = _text_edges(table, kind, encoder) if kind in TEXT_KINDS else _attribute_edges(table, kind)
    return found[key]


def _text_edges(table: EntityTable, kind: str, encoder: Encoder | None) -> _Edges:
    if table not in _texts:
        _texts[table] = read_texts(table.rows)
    texts = _texts[table]
    if not len(texts):
        return _Edges({})
    if kind == "meaning":
        pairs = similar_in_meaning(texts, encoder(texts.whole.to_list())) if encoder else {}
    elif kind == "names":
        pairs = names_in_names(texts) | similar_names(texts)
    else:
        pairs = mentions(texts) if kind == "mentions" else similar(texts)
    return _Edges({relation: found for relation, found in pairs.items() if len(found)})


def _attribute_edges(table: EntityTable, kind: str) -> _Edges:
    rows = table.rows.select("id", "type").with_row_index("row")
    if kind == "types":
        edges = attributes.types(rows)
    else:
        values = table.attributes.join(rows, on="id").select("row", "attribute", "value")
        edges = attributes.categories(values) if kind == "categories" else attributes.numbers(values)
    ends = edges.select("relation", pl.col("row").cast(pl.Int32), node=len(rows) + numbered(edges["node"]))
    parts = ends.sort("relation", "row", "node").partition_by("relation")
    pairs = {part["relation"][0]: part.select("row", "node").to_numpy() for part in parts}
    return _Edges(pairs, edges["node"].unique().sort())


def _joined(graph: Graph, table: EntityTable, edges: dict[str, _Edges]) -> Augmented:
    ids = table.rows["id"]
    entities = pl.concat([graph.entities, ids.filter(~ids.is_in(graph.entities.implode())).sort()])
    places = ids.replace_strict(entities, np.arange(len(entities), dtype=np.int32)).to_numpy()
    labels, node_mark = [entities], _free_mark(entities)
    relations, relation_mark = list(graph.relations), _free_mark(pl.Series(graph.relations, dtype=pl.String))
    triples, kinds = [graph.triples], []
    for kind, found in edges.items():
        first_node = sum(map(len, labels))
        numbers = np.concatenate([places, first_node + np.arange(len(found.nodes))], dtype=np.int32)
        labels.append(node_mark + found.nodes)
        for relation, pairs in found.pairs.items():
            triples.append(np.insert(numbers[pairs], 1, len(relations), axis=1))
            relations.append(relation_mark + relation)
            kinds.append(kind)
    everything = pl.concat([part.rename(entities.name) for part in labels])
    joined = Graph(everything, tuple(relations), _sorted(triples, len(everything), len(relations)))
    return Augmented(graph=joined, num_entities=len(entities), kinds=tuple(kinds))


def _sorted(parts: list[np.ndarray], entities: int, relations: int) -> np.ndarray:
    """The distinct triples of the parts, in order."""
    shape = entities, relations, entities
    keys = np.concatenate([np.ravel_multi_index(tuple(part.T), shape) for part in parts])
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) > 0]
    blocks = np.array_split(keys, 1 + len(keys) // 1_000_000)
    return np.concatenate([np.stack(np.unravel_index(block, shape), axis=1, dtype=np.int32) for block in blocks])


def _free_mark(labels: pl.Series) -> str:
    return MARK + max(labels.str.extract(f"^({MARK}+)").drop_nulls(), default="")
