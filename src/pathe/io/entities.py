"""What the columns of an entity table hold, where no description says so."""

import logging
import re
from collections.abc import Sequence

import polars as pl

from pathe.errors import PatheError
from pathe.graph.entities import ATTRIBUTE, FIELDS, EntityTable
from pathe.io.columns import Places, description, reference, word
from pathe.io.labels import check_labels, take_labels, unguarded
from pathe.io.table import Table

log = logging.getLogger(__name__)

_WORDS = {
    "id": ("id", "entity", "identifier", "node", "iri", "uri", "curie", "index", "idx", "key"),
    "name": ("name", "label", "title", "displayname", "preflabel"),
    "type": ("type", "kind", "category", "class", "labels"),
    "description": ("description", "definition", "comment", "abstract", "summary", "gloss", "text", "desc"),
    "attribute": ("attribute", "property", "predicate", "relation"),
    "value": ("value", "literal"),
}


def listed(rows: pl.DataFrame, attributes: pl.DataFrame | None = None) -> EntityTable:
    """A table from some of the fields. Its ids may repeat until it is merged."""
    empty = EntityTable()
    rows = pl.concat([empty.rows, rows.select(field for field in FIELDS if field in rows)], how="diagonal")
    attributes = empty.attributes if attributes is None else attributes.select(ATTRIBUTE).drop_nulls()
    return EntityTable(rows=rows, attributes=attributes)


def wide(labels: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    """Columns of attributes as rows. names: the attribute of each column."""
    rows = (labels.select("id", attribute=pl.lit(name), value=column) for column, name in names.items())
    return pl.concat([EntityTable().attributes, *rows])


def from_literals(literals: pl.DataFrame) -> EntityTable:
    """RDF's labels are names and its comments descriptions, in English or no language if there is a choice."""
    is_foreign = ~pl.col("language").fill_null("en").str.contains("^en(-|$)")
    literals = literals.sort(is_foreign, maintain_order=True).with_columns(pl.col("value").str.normalize("NFC"))
    local = pl.col("attribute").str.extract(r"(\w+)$").str.to_lowercase().fill_null("")
    is_name, is_text = (local.is_in(_WORDS[field]) for field in ("name", "description"))
    first = {"name": pl.col("value").filter(is_name).first(), "description": pl.col("value").filter(is_text).first()}
    return listed(literals.group_by("id", maintain_order=True).agg(**first), literals.filter(~is_name, ~is_text))


def is_header(cells: Sequence[str]) -> bool:
    """Whether the cells are an id's word and another field's."""
    found = {field for field in _WORDS for cell in cells if _rank(cell, field, compound=False) is not None}
    return "id" in found and len(found) > 1


def _rank(cell: str, field: str, compound: bool = True) -> int | None:
    """How surely a header's cell names a field; 0 is surest. compound: also by its last word, as in productName."""
    plain = "type" if cell.endswith(":LABEL") else word(cell)
    last = (
        re.findall(r"[A-Z]?[a-z]+|[A-Z]+", cell.partition("(")[0])[-1:] if compound and field in ("id", "name") else []
    )
    forms = [plain, re.sub("^(node|entity)", "", plain), *map(str.lower, last)]
    ranks = [100 * at + _WORDS[field].index(form) for at, form in enumerate(forms) if form in _WORDS[field]]
    return min(ranks, default=None)


def from_rows(table: Table, known: pl.Series) -> EntityTable:
    """known: the graph's labels, which tell the column of ids."""
    expected = "expected the columns id, name and optionally type and description"
    if not table.width:
        raise PatheError(f"{table.where}: no rows; {expected}")
    has_words = any(_rank(cell, field) is not None for cell in table.first for field in _WORDS)
    if not table.header and has_words and not known.is_in(table.first).any():
        table = table.headed()
    schema = table.cells.collect_schema()
    flat = {str(at): at for at in range(table.width) if not schema[str(at)].is_nested()}
    rows = take_labels(table, flat, needed=1)
    cells = {at: rows[name] for name, at in flat.items() if rows[name].count()}
    if len(cells) < 2:
        raise PatheError(f"{table.where}: no names; {expected}")
    places = _places(table, cells, known)
    rows = rows.with_columns(cells[at].alias(field) for field, at in places.items())
    check_labels(table, rows, ["id"])
    rows = _typed(table, unguarded(table, rows, known), places, known)

    shown = {field: reference(table, at) for field, at in places.items()}
    said = [f"{field} is column {column!r}" for field, column in shown.items() if column != field]
    others = [at for at in cells if at not in places.values() and "value" not in places]
    attributes = {str(at): table.first[at] for at in others if table.is_named and table.first[at]}
    if attributes:
        said.append(f"the attributes are {', '.join(attributes.values())}")
    if said:
        log.info(f"{table.where}: {', '.join(said)}")
    return listed(rows, rows if "value" in places else wide(rows, attributes))


def _typed(table: Table, rows: pl.DataFrame, places: Places, known: pl.Series) -> pl.DataFrame:
    """Each id as type:id, if that is how the graph has them."""
    if group := re.search(r":ID\((.+)\)", table.first[places["id"]]):  # Neo4j's, as is the colon below
        rows = rows.with_columns(type=pl.lit(group[1]))
    if "type" not in rows:
        return rows
    rows = rows.with_columns(pl.col("type").str.strip_prefix(":"))
    typed = (rows["type"] + ":" + rows["id"]).fill_null(rows["id"])
    return rows.with_columns(id=typed) if _cover(typed, known) > _cover(rows["id"], known) else rows


def _cover(ids: pl.Series, known: pl.Series) -> int:
    return int(ids.unique().is_in(known.implode()).sum())


def _places(table: Table, cells: dict[int, pl.Series], known: pl.Series) -> Places:
    """The header's words say what they can, and in a narrow table the contents say the rest."""

    def named(field: str) -> list[int]:
        ranks = [(_rank(table.first[at], field), at) for at in cells if table.header]
        return [at for _, at in sorted(pair for pair in ranks if pair[0] is not None)]

    places = {"id": _id_place(table, cells, known, named("id"))}
    is_long = named("attribute") and named("value")
    for field in list(_WORDS if is_long else FIELDS)[1:]:
        if free := [at for at in named(field) if at not in places.values()]:
            places[field] = free[0]
    if not table.is_named and (len(cells) > 4 or (len(cells) > 2 and places["id"] > 0)):
        advice = f"give it one such as {', '.join(FIELDS)}"
        raise PatheError(f"{table.where}: {table.width} columns and no known header; {advice}")
    return places if table.is_named and len(cells) > 3 else _by_contents(cells, places, table.is_named)


def _by_contents(cells: dict[int, pl.Series], places: Places, is_named: bool) -> Places:
    """After the id come a name and then a type or a description, or else an attribute and its value."""
    ids, free = cells[places["id"]], [at for at in cells if at not in places.values()]
    if len(places) == 1 and len(free) == 2:
        is_shared = pl.DataFrame([ids, cells[free[0]]]).n_unique() >= 2 * cells[free[0]].n_unique()  # as no name is
        if is_shared and (not is_named or ids.is_duplicated().any()):
            return places | {"attribute": free[0], "value": free[1]}
    for at in free:
        texts = cells[at].drop_nulls()
        if is_named and not texts.cast(pl.Float64, strict=False).has_nulls():
            continue  # a number with a header is an attribute
        could_be_name = at == free[0] and (not is_named or 2 * texts.n_unique() > len(texts))
        is_prose = texts.str.count_matches(" ").sum() > 1.5 * len(texts) or texts.n_unique() > 1000
        if "name" not in places and could_be_name:
            places["name"] = at
        elif "description" not in places and (is_prose or ("type" in places and not is_named)):
            places["description"] = at
        elif "name" in places:
            places.setdefault("type", at)
    return places


def _id_place(table: Table, cells: dict[int, pl.Series], known: pl.Series, named: list[int]) -> int:
    bare = pl.concat([known, known.str.extract("^[^:]+:(.+)").drop_nulls()])  # also as they were before their type
    covers = {at: _cover(cells[at], bare) for at in named or cells}
    best, *others = sorted(covers, key=lambda at: -covers[at])
    if not named and 2 * covers[first := min(cells)] >= covers[best]:
        return first
    for other in others:
        if covers[other] >= 0.9 * covers[best] > 0 and not cells[other].equals(cells[best]):
            one, two = reference(table, best), reference(table, other)
            way_out = description("entities", {"file": table.where, "id": one, "name": "COLUMN"})
            raise PatheError(f"{table.where}: both {one!r} and {two!r} could be the id; remove one, or {way_out}")
    return best
