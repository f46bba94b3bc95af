"""What the columns of an entity table hold, where no description says so."""

import logging
import re
from collections.abc import Sequence

import polars as pl

from pathe.errors import PatheError
from pathe.graph.entities import ATTRIBUTE, FIELDS, EntityTable
from pathe.io.columns import Places, description, reference, word
from pathe.io.labels import check_labels, take_labels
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
    plain = "type" if cell.startswith(":LABEL") else word(cell)
    last = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", cell)[-1:] if compound and field in ("id", "name") else []
    forms = [plain, re.sub("^(node|entity)", "", plain), *map(str.lower, last)]
    ranks = [100 * at + _WORDS[field].index(form) for at, form in enumerate(forms) if form in _WORDS[field]]
    return min(ranks, default=None)


def from_rows(table: Table, known: pl.Series) -> EntityTable:
    """known: the graph's labels, which tell the column of ids."""
    if not table.width:
        raise PatheError(f"{table.where}: no rows; expected the columns id, name and optionally type and description")
    if not table.header and not known.is_in(table.first).any():
        has_words = any(_rank(cell, field) is not None for cell in table.first for field in _WORDS)
        table = table.headed() if has_words else table
    nested = [
        not dtype.is_nested() for dtype in table.cells.select(map(str, range(table.width))).collect_schema().values()
    ]
    every = take_labels(table, {str(at): at for at in range(table.width) if nested[at]}, 1)
    cells = {int(column.name): column for column in every.drop("line") if column.count()}
    if len(cells) < 2:
        raise PatheError(f"{table.where}: no names; expected the columns id, name and optionally type and description")
    places = _places(table, cells, known)
    further = {
        str(at): table.first[at] for at in cells if at not in places.values() and table.header and table.first[at]
    }
    said = [
        f"{field} is column {reference(table, at)!r}" for field, at in places.items() if reference(table, at) != field
    ]
    said += [f"the attributes are {', '.join(further.values())}"] if further and "value" not in places else []
    if said:
        log.info(f"{table.where}: {', '.join(said)}")
    labels = every.with_columns(cells[at].alias(field) for field, at in places.items())
    check_labels(table, labels.select("line", "id", entity="id"), ["id"])
    if table.separator == "," and not labels["id"].is_in(known.implode()).all():  # a guarded formula
        bare = pl.col("id").str.strip_prefix("'")
        labels = labels.with_columns(
            id=pl.when(pl.col("id").is_in(known.implode()).not_() & bare.is_in(known.implode()))
            .then(bare)
            .otherwise("id")
        )
    if "type" in places:
        labels = labels.with_columns(pl.col("type").str.strip_prefix(":"))
    if group := re.search(r":ID\((.+)\)", table.first[places["id"]] if table.header else ""):
        labels = labels.with_columns(type=pl.lit(group[1]))
    if "type" in labels and _cover(with_type := labels["type"] + ":" + labels["id"], known) > _cover(
        labels["id"], known
    ):
        labels = labels.with_columns(id=with_type.fill_null(labels["id"]))
    return listed(labels, labels if "value" in places else wide(labels, further))


def _cover(ids: pl.Series, known: pl.Series) -> int:
    return int(ids.unique().is_in(known.implode()).sum())


def _places(table: Table, cells: dict[int, pl.Series], known: pl.Series) -> Places:
    """The header's words say what they can, and the contents the rest."""
    ranked = {
        field: sorted(
            (rank, at) for at in cells if table.header and (rank := _rank(table.first[at], field)) is not None
        )
        for field in _WORDS
    }
    places = {"id": _id_place(table, cells, known, [at for _, at in ranked.pop("id")])}
    for field, options in ranked.items():
        if free := [at for _, at in options if at not in places.values()]:
            places[field] = free[0]
    if ("attribute" in places) != ("value" in places):
        places = {field: at for field, at in places.items() if field in FIELDS}
    free = [at for at in cells if at not in places.values()]
    if len(cells) > 3 and len(places) > 1:
        return places
    if not table.header and (len(cells) > 4 or (len(cells) > 2 and places["id"] > 0)):
        raise PatheError(
            f"{table.where}: {table.width} columns and no known header; give it one such as {', '.join(FIELDS)}"
        )
    if len(places) == 1 and len(free) == 2:
        pairs = pl.DataFrame([cells[places["id"]], cells[free[0]]]).n_unique()
        is_long = pairs >= 2 * cells[free[0]].n_unique()  # what most entities share with another is no name
        if is_long and (not table.header or table.header[0] == "1" or cells[places["id"]].is_duplicated().any()):
            return places | {"attribute": free[0], "value": free[1]}
    is_bare = not table.header or table.header[0] == "1"  # rows of a list have numbers for a header
    for at in free if is_bare or len(cells) <= 3 else ():
        texts = cells[at].drop_nulls()
        if is_bare or texts.cast(pl.Float64, strict=False).has_nulls():
            is_prose = texts.str.count_matches(" ").sum() > 1.5 * len(texts) or texts.n_unique() > 1000
            fields = ["name"] if is_bare or (at == free[0] and 2 * texts.n_unique() > len(texts)) else []
            fields += ["description", "type"] if is_prose else ["type", "description"] if "name" in places else []
            places |= {field: at for field in [field for field in fields if field not in places][:1]}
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
