"""Which rows of a table are facts, and what the table says of their ends."""

import dataclasses
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from pathe.errors import PatheError
from pathe.graph.entities import EntityTable
from pathe.graph.limits import check_entities, check_limit
from pathe.graph.numbering import TRIPLE
from pathe.io import columns as header
from pathe.io.columns import Columns, Places
from pathe.io.delimited import FILLED
from pathe.io.entities import from_literals, from_rows, listed
from pathe.io.files import open_table
from pathe.io.labels import check_labels, take_labels, with_partial_header, with_unusual_header
from pathe.io.rdf import Statements
from pathe.io.table import CUT, Table
from pathe.io.values import denied, is_marks, times

log = logging.getLogger(__name__)

ENDS = ("head", "tail")


@dataclass(frozen=True, eq=False)
class Facts:
    triples: pl.DataFrame
    """head, relation and tail, and where the table has them time, head_type, head_name, tail_type and tail_name."""
    entities: tuple[EntityTable, ...] = ()
    is_rdf: bool = False

    @property
    def is_typed(self) -> bool:
        return "head_type" in self.triples and "tail_type" in self.triples


def open_labels(source: Any, fields: Sequence[str], fewest: int, columns: Columns = None) -> Table | Statements:
    """A table of some of the fields, with its header if that has usual words or those of `columns`."""

    def is_header(cells: list[str]) -> bool:
        return bool(header.named(cells, columns, fields)) or len(header.recognised(cells, fields)) >= fewest

    header.numbered(columns, fields)  # a mistyped option is refused before the reading
    table = open_table(source, is_header, fewest)
    return with_partial_header(table, fields) if isinstance(table, Table) else table


def read_facts(source: Any, columns: Columns = None, known: pl.Series | None = None) -> Facts:
    """known: the labels of the graph that the table goes with, if it is not the graph itself."""
    return facts_of(open_labels(source, TRIPLE, 3, columns), columns, known)


def facts_of(table: Table | Statements, columns: Columns, known: pl.Series | None, keep_denied: bool = False) -> Facts:
    if isinstance(table, Statements):
        if table.others:
            log.warning(f"{table.where}: left out {table.others:,} triples whose object is a literal or a triple")
        longest = table.triples.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item() or 0
        check_limit(table.where, "bytes in one label", longest, "use a shorter label")
        return Facts(table.triples, (from_literals(table.literals),) if len(table.literals) else (), is_rdf=True)
    if not table.width:
        return Facts(pl.DataFrame(schema=dict.fromkeys(TRIPLE, pl.String)))
    if header.chosen(columns):
        table = _without_qualifiers(table)
    table, places = triple_places(table, columns)
    table = with_unusual_header(table, places, known, is_numbered=bool(columns))
    if table.separator and table.header and (shown := [table.header[at] for at in places.values()]) != list(TRIPLE):
        log.info(f"{table.where}: " + ", ".join(map("{} is column {!r}".format, places, shown)))
    if table.separator:
        cells = [table.cells.select(pl.col(str(places[end])).str.strip_chars()) for end in ENDS]
        check_entities(table.where, cells, 2 * table.cells.select(pl.len()).collect().item())
    table, nodes = _apart_from_nodes(table, places)
    labels = take_labels(table, places | companions(table, places), max(places.values()) + 1, known)
    labels = with_groups(table, places, labels if keep_denied else without_denied(table, labels, places))
    check_labels(table, labels, TRIPLE)
    if not columns and not table.header and known is None:
        _check_not_weights(table, labels)
    if "time" in labels:  # other than in a description, a column that is no time is no mistake
        found = times(labels["time"])
        is_time = 0 < found.count() == labels["time"].count()
        labels = labels.with_columns(found) if is_time else labels.drop("time")
    ends = pl.concat([labels[end] for end in ENDS])
    return Facts(labels.drop("line"), (from_rows(nodes, ends),) if nodes else ())


def triple_places(table: Table, columns: Columns) -> tuple[Table, Places]:
    """The header says where the fields are. The contents decide between two words that could be the relation."""
    if header.chosen(columns):
        return table, header.find_places(table, TRIPLE, 3, columns)
    if not table.header and table.width == 4 and is_marks(table.column(3).slice(1)):
        return table, dict(zip(TRIPLE, range(3), strict=True))
    if not table.header and table.skipped and table.skipped[0][1].strip() == str(len(table.take({}))):
        if re.search(r"2id\b", table.where):  # OpenKE's
            return dataclasses.replace(table, skipped=table.skipped[1:]), {"head": 0, "relation": 2, "tail": 1}
        way_out = header.advice(table, TRIPLE, {"head": 0, "relation": 2, "tail": 1})
        raise PatheError(f"{table.where}: after a count of rows, the order is often head, tail, relation; {way_out}")
    places = header.find_places(table, TRIPLE, 3)
    rivals = [at for at in header.relation_places(table.header or ()) if at not in (places["head"], places["tail"])]
    if len(rivals) > 1 or (rivals and header.word(table.first[rivals[0]]) == "label"):
        cells = {at: table.column(at) for at in rivals}
        rivals = [at for at in rivals if not (header.word(table.first[at]) == "label" and is_marks(cells[at]))]
        if not rivals:
            way_out = header.advice(table, TRIPLE, {end: places[end] for end in ENDS})
            raise PatheError(
                f"{table.where}: `label` says which rows are true, and no column is the relation; {way_out}"
            )
        places["relation"] = min(rivals, key=lambda at: cells[at].null_count())
    return table, places


def _without_qualifiers(table: Table) -> Table:
    """With no header, a row may go on in pairs such as since,2001. One more cell would be a separator in a label."""
    if table.header:
        return table
    extra = FILLED.cast(pl.Int64) - table.width
    goes_on = (extra > 0) & ((extra % 2 == 0) | pl.lit(table.separator == "\t"))
    if not (count := table.cells.select(goes_on.sum()).collect().item()):
        return table
    log.warning(f"{table.where}: {count:,} rows have more than {table.width} fields; the further ones are not read")
    cut = pl.col("record").str.split(CUT).list.head(table.width).list.join(CUT)
    return dataclasses.replace(
        table, cells=table.cells.with_columns(record=pl.when(goes_on).then(cut).otherwise("record"))
    )


def _apart_from_nodes(table: Table, places: Places) -> tuple[Table, Table | None]:
    """Some tools export nodes and edges as one table, in which a node has an id and no part of a triple."""
    if not header.matching(table.header or (), ["id"]):
        return table, None
    lines = table.take(places).filter(pl.all_horizontal(pl.col(TRIPLE).is_null()))["line"]
    if lines.is_empty():
        return table, None
    log.info(f"{table.where}: {len(lines):,} rows with no head, relation or tail describe entities")
    is_node = pl.col("line").is_in(lines.implode())
    return table.only(~is_node), table.only(is_node)


def companions(table: Table, places: Places) -> Places:
    """The columns that go with the ends, as head_type and subject_label do, and that of the time."""
    cells = table.header or []
    found = {"time": header.matching(cells, ["time", "timestamp", "date", "datetime", "year"], [""])}
    for end in ENDS:
        own = header.word(cells[places[end]]) if places.get(end, len(cells)) < len(cells) else ""
        if stem := re.sub("(id|index|idx|name|label|iri|uri)$", "", own):
            found[f"{end}_type"] = header.matching(cells, [stem + word for word in ("type", "kind", "category")], [""])
            found[f"{end}_name"] = header.matching(cells, [stem + word for word in ("name", "label")], [""])
    free = {field: [at for at in options if at not in places.values()] for field, options in found.items()}
    return {field: options[0] for field, options in free.items() if options}


def with_groups(table: Table, places: Places, labels: pl.DataFrame) -> pl.DataFrame:
    """Neo4j's header gives the type of each end, as in :START_ID(Person). One such as userID only hints at it."""
    cells = {end: table.first[places[end]] for end in ENDS if end in places and table.header}
    for end, cell in cells.items():
        if group := re.search(r"_ID\((.+)\)", cell):
            labels = labels.with_columns(pl.lit(group[1]).alias(f"{end}_type"))
    hints = [cell for cell in cells.values() if re.fullmatch(r"\w{3,}id", header.word(cell))]
    if len(hints) == 2 and "head_type" not in labels and not header.recognised(hints, ENDS):
        shared = labels["head"].filter(labels["head"].is_in(labels["tail"].implode()))
        if len(shared) and shared[0].isdigit():
            log.warning(
                f"{table.where}: {hints[0]} {shared[0]} and {hints[1]} {shared[0]} are read as one entity; "
                "if they are two, give each column a `type` in a graph description"
            )
    return labels


def without_denied(table: Table, labels: pl.DataFrame, places: Places) -> pl.DataFrame:
    lines = denied(table, set(places.values()))
    if len(lines):
        kept = labels.filter(~pl.col("line").is_in(lines.implode()))
        log.warning(f"{table.at(lines[0])}: a denied row is no fact; left out {len(labels) - len(kept):,} of them")
        return kept
    return labels


def _check_not_weights(table: Table, labels: pl.DataFrame) -> None:
    """Source, target and weight would pass for a triple."""
    top = labels.head(10_000)
    heads, tails = (top[end].cast(pl.Float64, strict=False) for end in ENDS)
    if len(top) < 5 or tails.has_nulls():
        return
    middles = top["relation"].n_unique()
    heads_are_text, has_fractions = heads.has_nulls(), top["tail"].str.contains(".", literal=True).any()
    are_heads_too = heads_are_text and top["relation"].is_in(top["head"].implode()).any()
    like_entities = middles**2 > 2 * len(top) or are_heads_too
    like_weights = heads_are_text or has_fractions or 4 * tails.n_unique() < middles
    if like_entities and like_weights:
        way_out = header.advice(table, TRIPLE, {"head": 0, "tail": 1})
        raise PatheError(f"{table.where}: the columns look like source, target and weight, with no relation; {way_out}")


def typed(end: str) -> pl.Expr:
    """The label of an end that has a type: drug:0."""
    return pl.coalesce(pl.format("{}:{}", f"{end}_type", end), end).alias(end)


def settle_types(where: str, parts: Sequence[Facts]) -> list[Facts]:
    """Move the types and names of ends to the entity tables. If an id has two types, each label gets its type."""
    # A lone source_type may as well say where a fact comes from.
    parts = [part if part.is_typed else Facts(part.triples.drop("^.*_type$"), part.entities) for part in parts]
    pairs = [_ends(part.triples, "type") for part in parts]
    clashes = pl.concat(pairs).unique().filter(pl.col("id").is_duplicated()).sort("id", "type")
    if len(clashes):
        (label, first), (_, second) = clashes.rows()[:2]
        log.warning(
            f"{where}: id {label!r} has the types {first!r} and {second!r}, so labels are as in '{first}:{label}'"
        )
    settled = []
    for part in parts:
        triples = part.triples.with_columns(map(typed, ENDS)) if len(clashes) and part.is_typed else part.triples
        said = [listed(rows) for field in ("type", "name") if len(rows := _ends(triples, field))]
        settled.append(Facts(triples.select(*TRIPLE, pl.col("^time$")), (*part.entities, *said)))
    return settled


def _ends(triples: pl.DataFrame, field: str) -> pl.DataFrame:
    """The distinct (id, type) or (id, name) of both ends."""
    ends = [
        triples.select(pl.col(end).alias("id"), pl.col(own).alias(field))
        for end in ENDS
        if (own := f"{end}_{field}") in triples
    ]
    none = pl.DataFrame(schema={"id": pl.String, field: pl.String})
    return pl.concat([none, *ends]).drop_nulls().unique(maintain_order=True)
