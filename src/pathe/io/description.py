"""A graph description: one YAML file that says how tables become a graph. docs/formats.md has its keys."""

import dataclasses
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from pathe.errors import PatheError
from pathe.graph.entities import EntityTable
from pathe.graph.numbering import TRIPLE
from pathe.graph.relabel import nearest
from pathe.io import columns as header
from pathe.io import entities
from pathe.io.columns import Places
from pathe.io.facts import ENDS, Facts, companions, facts_of, triple_places, with_groups, without_denied
from pathe.io.files import open_table
from pathe.io.labels import check_labels, take_labels, with_partial_header, with_unusual_header
from pathe.io.names import check_belongs, read_names
from pathe.io.rdf import Statements
from pathe.io.table import Table
from pathe.io.values import satisfying, times

log = logging.getLogger(__name__)

_COMMON = ("file", "sheet", "header", "where")
_KEYS = {
    "facts": (*TRIPLE, "time", "split"),
    "entities": ("id", "name", "type", "description", "attributes"),
    "relations": ("id", "name"),
}
_CHOICES = {"header": ("true", "false"), "split": ("train", "valid", "test")}


class _Loader(yaml.BaseLoader):
    """Every value is text, so that `no` and `007` stay as written. A key may not be given twice."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        if twice := [key for at, (key, _) in enumerate(node.value) if key.value in keys[:at]]:
            raise yaml.MarkedYAMLError(problem=f"{twice[0].value!r} is given twice", problem_mark=twice[0].start_mark)
        return super().construct_mapping(node, deep)


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry:
    """One file, and what its columns hold."""

    where: str
    section: str
    file: Path
    options: dict[str, str]
    """sheet, header, where and split."""
    columns: dict[str, str]
    """The header or the number of each field that a column holds. An id's type is a field of its own: head_type."""
    values: dict[str, str]
    """The fields that are the same in every row."""

    @contextmanager
    def named(self) -> Iterator[None]:
        try:
            yield
        except PatheError as error:
            raise PatheError(f"{self.where}: {error}") from error

    @cached_property
    def tested(self) -> list[str]:
        """The columns of `where`."""
        try:
            return pl.sql_expr(self.options["where"]).meta.root_names() if "where" in self.options else []
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0]
            raise PatheError(f'`where` is no SQL ({cause}); write it as in rating >= 4, or "my rating" >= 4') from error


def read_description(path: Path) -> list[Entry]:
    try:
        document = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise PatheError(f"{path}: cannot be read: {error.strerror}") from error
    except yaml.YAMLError as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise PatheError(f"{path}{line}: not YAML: {getattr(error, 'problem', error)}") from error
    _check_keys(str(path), document, tuple(_KEYS), ["facts"])
    for section, items in document.items():
        if not isinstance(items, list) or not items:
            raise PatheError(f"{path}: `{section}` must be a list, whose entries start with `- file:`")
    return [_entry(path, section, at, item) for section, items in document.items() for at, item in enumerate(items, 1)]


def _check_keys(where: str, item: Any, allowed: Sequence[str], required: Sequence[str]) -> None:
    if not isinstance(item, dict):
        raise PatheError(f"{where}: found {item!r:.80}, but expected keys such as `{allowed[0]}:`")
    for key in item:
        if key not in allowed:
            raise PatheError(f"{where}: unknown key {key!r}; the keys are {', '.join(allowed)}")
    for key in required:
        if key not in item:
            raise PatheError(f"{where}: `{key}` is missing; add it")


def _text(where: str, key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise PatheError(f"{where}: `{key}` is {value!r:.80}; give one name or number")
    if key in _CHOICES and value.lower() not in _CHOICES[key]:
        raise PatheError(f"{where}: `{key}` is {value!r}; give one of {', '.join(_CHOICES[key])}")
    return value.lower() if key in _CHOICES else value.strip()


def _entry(path: Path, section: str, number: int, item: Any) -> Entry:
    where = f"{path}, {section} entry {number}"
    is_plain = section == "facts" or (section == "entities" and isinstance(item, dict) and list(item) == ["file"])
    required = ["file"] if is_plain else ["file", "id", "name"] if section == "relations" else ["file", "id"]
    _check_keys(where, item, (*_COMMON, *_KEYS[section]), required)
    options = {key: _text(where, key, item[key]) for key in (*_COMMON, "split") if key in item}
    columns: dict[str, str] = {}
    values: dict[str, str] = {}

    def add(field: str, key: str, given: Any) -> None:
        given = given if isinstance(given, dict) else {"column": given}
        _check_keys(f"{where}, {key}", given, ["column", "value", "type"][: 2 + (field in (*ENDS, "id"))], [])
        if ("column" in given) == ("value" in given):
            raise PatheError(f"{where}: `{key}` needs either `column` or `value`")
        (columns if "column" in given else values)[field] = _text(where, key, given.get("column", given.get("value")))
        if "type" in given:
            add(
                f"{field}_type",
                f"{key}.type",
                given["type"] if isinstance(given["type"], dict) else {"value": given["type"]},
            )

    for key, given in item.items():
        if key == "attributes" and isinstance(given, dict):
            _check_keys(f"{where}, {key}", given, ["name", "value"], ["name", "value"])
            add("attribute", "attributes.name", given["name"])
            add("value", "attributes.value", given["value"])
        elif key == "attributes":
            for at, column in enumerate(given if isinstance(given, list) else [given]):
                columns[f"attributes.{at + 1}"] = _text(where, key, column)
        elif key not in options:
            add(key, key, given)
    file = path.parent / Path(options.pop("file")).expanduser()
    return Entry(where=where, section=section, file=file, options=options, columns=columns, values=values)


def _open(entry: Entry) -> Table | Statements:
    """The table, with the header that has the entry's names."""
    names = {name for name in (*entry.columns.values(), *entry.tested) if not re.fullmatch(r"(column_)?\d+", name)}
    stated = entry.options.get("header")

    def is_header(cells: list[str]) -> bool:
        is_usual = len(header.recognised(cells, TRIPLE)) > 1 or entities.is_header(cells)
        return stated != "false" and (len(names & set(cells)) >= min(2, len(names)) if names else is_usual)

    is_triples = entry.section == "facts" and not entry.values
    table = open_table(entry.file, is_header, 3 if is_triples else 2, entry.options.get("sheet"))
    if isinstance(table, Statements):
        if entry.columns or entry.values or entry.tested:
            raise PatheError(f"{entry.file} is RDF, which has no columns; give `file` alone")
    elif not table.header and table.width and stated != "false":
        return table.headed() if names or stated else with_partial_header(table, TRIPLE)
    return table


def _place(table: Table, key: str, name: str) -> int:
    cells = table.header or []
    if cells.count(name) > 1:
        raise PatheError(f"`{key}` is {name!r}, but {table.where} has two such columns; give the number of one")
    if name in cells:
        return cells.index(name)
    if (number := re.fullmatch(r"(?:column_)?(\d{1,4})", name)) and 1 <= int(number[1]) <= table.width:
        return int(number[1]) - 1
    close = f"; nearest: {found[0]!r}" if (found := nearest(name, cells) if cells else []) else ""
    fixed = f". For the same text in every row, write {{value: {name}}}" if key in ("relation", "type") else ""
    shown = ", ".join(map(repr, cells[:30])) or f"1 to {table.width}"
    raise PatheError(f"`{key}` is {name!r}, but the columns of {table.where} are {shown}{close}{fixed}")


def _rows(entry: Entry, table: Table, places: Places) -> tuple[Table, pl.DataFrame]:
    """The entry's fields in the rows that satisfy `where`, each typed id as type:id."""
    ids = {field: at for field, at in places.items() if field in (*TRIPLE, "id")}
    if not table.header and "header" not in entry.options:
        table = with_unusual_header(table, ids if len(ids) > 1 else places, None, is_numbered=True)
    labels = take_labels(table, places, 1 + max(ids.values(), default=0))
    labels = labels.with_columns(
        pl.lit(value).str.normalize("NFC").alias(field) for field, value in entry.values.items()
    )
    if condition := entry.options.get("where"):
        tested = {name: _place(table, "where", name) for name in entry.tested}
        try:
            lines = satisfying(table.only(pl.col("line").is_in(labels["line"].implode())), condition, tested)
        except pl.exceptions.PolarsError as error:
            raise PatheError(f"`where` is {condition!r}: {str(error).splitlines()[0]}") from error
        log.info(f"{table.where}: {condition} holds in {len(lines):,} of {len(labels):,} rows")
        labels = labels.filter(pl.col("line").is_in(lines.implode()))
    ends = [field for field in (*ENDS, "id") if field in labels]
    whole = labels.drop_nulls(ends)
    if len(whole) < len(labels):
        log.warning(f"{table.where}: left out {len(labels) - len(whole):,} rows with an empty {' or '.join(ends)}")
    if whole.is_empty():
        raise PatheError(f"no row of {table.where} is left; correct the entry, or remove it")
    # pandas writes a column of whole numbers as 7.0 if a cell is empty, as a foreign key often is.
    whole = whole.with_columns(
        pl.col(end).str.strip_suffix(".0") for end in ends if whole[end].str.contains(r"^\d+\.0$").all()
    )
    typed = [end for end in ends if f"{end}_type" in entry.columns | entry.values]
    check_labels(table, whole, [f"{end}_type" for end in typed])
    return table, whole.with_columns(pl.format("{}:{}", f"{end}_type", end).alias(end) for end in typed)


def described_facts(entry: Entry, used: dict[tuple[Path, int], str]) -> Facts:
    """used: gains the file and the place of each end."""
    table = _open(entry)
    if isinstance(table, Statements) or not (entry.columns or entry.values or entry.tested):
        return facts_of(table, None, None)
    places = {field: _place(table, field, name) for field, name in entry.columns.items()}
    missing = [field for field in TRIPLE if field not in entry.columns | entry.values]
    if len(missing) == 3:
        table, usual = triple_places(table, None)
    else:
        usual = header.recognised(table.header or (), TRIPLE)
        if not table.header and table.width == len(missing):
            usual = {field: place for place, field in enumerate(missing)}
    for field in missing:
        if field not in usual or usual[field] in (places.get(other) for other in TRIPLE):
            raise PatheError(f"`{field}` is missing, and no column of {table.where} is called so; add it")
        places[field] = usual[field]
    beside = {field: at for field, at in companions(table, places).items() if field not in (*entry.values, "time")}
    table, labels = _rows(entry, table, beside | places)
    used |= {(entry.file.resolve(), places[end]): entry.where for end in ENDS if end in places}
    labels = without_denied(table, labels, places)
    check_labels(table, labels, TRIPLE)
    if "time" in labels:
        found = times(labels["time"])
        if len(odd := labels.filter(found.is_null() & labels["time"].is_not_null())):
            line, text = odd.select("line", "time").row(0)
            raise PatheError(f"{table.at(line)}: `time` is {text!r}; give numbers, or dates such as 2024-01-31 14:05")
        labels = labels.with_columns(found) if found.count() else labels.drop("time")
    typed = [end for end in ENDS if f"{end}_type" in entry.columns | entry.values]
    types = (entities.listed(labels.select(id=end, type=f"{end}_type").unique()) for end in typed)
    plain = {end: places[end] for end in ENDS if end in places and end not in typed}
    return Facts(with_groups(table, plain, labels.drop("line", *(f"{end}_type" for end in typed))), (*types,))


def described_entities(
    entry: Entry, used: dict[tuple[Path, int], str], labels: pl.Series, relations: Sequence[str]
) -> EntityTable:
    """An entry of `entities` or `relations`, for a graph with these labels."""
    if not entry.columns:
        return read_names(entry.file, labels, relations)
    table = _open(entry)
    assert isinstance(table, Table)
    places = {field: _place(table, field, name) for field, name in entry.columns.items()}
    for field, place in places.items():
        fact = used.get((entry.file.resolve(), place))
        if fact and (field in ("type", "value") or field.startswith("attributes")):
            raise PatheError(
                f"`{field.partition('.')[0]}` has {entry.columns[field]!r}, which is an end of a fact in {fact}, "
                "and would give held-out facts away; remove it here"
            )
    table, rows = _rows(entry, table, places)
    if entry.section == "relations":
        check_belongs("`id`", entities.listed(rows), pl.Series(relations))
        return EntityTable(relation_names=dict(rows.select("id", "name").drop_nulls().rows()))
    rows = rows.with_columns(type="id_type") if "id_type" in rows and "type" not in rows else rows
    names = {field: str(header.reference(table, at)) for field, at in places.items() if field.startswith("attributes")}
    found = entities.listed(rows, rows if "value" in rows else entities.wide(rows, names))
    check_belongs("`id` (with its `type`, if the facts give one)", found, labels)
    return dataclasses.replace(found, files=(entry.file.resolve(),))
