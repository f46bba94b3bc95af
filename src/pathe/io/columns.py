"""Which column of a table holds which field: by the words of its header, by its place, or as the user says."""

import json
import re
from collections.abc import Sequence

from pathe.errors import PatheError, option
from pathe.io.table import Table

Columns = str | Sequence[str | int] | None
Places = dict[str, int]
"""The column of each field, from 0."""

# A head's word counts only with its own kind of tail: beside Person and Object, Source is provenance.
_ENDS = "head tail, subject object, source target, source destination, from to, src dst, start end, entity1 entity2, "
_ENDS += "node1 node2, subj obj, h t, s o"
_RELATION = ("relation", "predicate", "relationship")
_WORDS = {
    "relation": (*_RELATION, "rel", "pred", "property", "metaedge", "edge", "interaction", "label", "type", "r", "p"),
    "entity": ("entity", "entities", "candidate", "candidates", "id", "label", "name", "tail", "head"),
}
_ENDINGS = ("", "id", "entity", "node", "iri", "uri", "name", "label")
_MARKS = r"""(?x) \(.*?\) | \[.*?\] | :(?i:string|int|long|float|double|boolean|date\w*)\b
    | ^\w+(?=:(START_ID|END_ID|TYPE)\b) | ^[a-z]\w?\.(?=\w+$)"""
"""What tools put around a word, as in type(r), weight:float, src:START_ID and n.name."""


def word(cell: str) -> str:
    """A header's word, without case, punctuation and type marks."""
    return re.sub(r"[\W_]", "", re.sub(_MARKS, "", cell).casefold())


def matching(header: Sequence[str], stems: Sequence[str], endings: Sequence[str] = _ENDINGS) -> list[int]:
    """The places of the cells that are one of the stems with one of the endings, in the order of those."""
    words = [word(cell) for cell in header[:2000]]
    wanted = [stem + ending for stem in stems for ending in endings if len(stem) > 2 or not ending]
    return [place for name in dict.fromkeys(wanted) if name in words for place, own in enumerate(words) if own == name]


def relation_places(header: Sequence[str]) -> list[int]:
    return matching(header, _WORDS["relation"], (*_ENDINGS, "type"))


def recognised(header: Sequence[str], fields: Sequence[str]) -> Places:
    """The fields that the cells name in a usual way."""
    others = {"relation": relation_places(header), "entity": matching(header, _WORDS["entity"])}
    ends = [{"head": pair.split()[:1], "tail": pair.split()[1:]} for pair in _ENDS.split(", ")]
    options = [others | {end: matching(header, stems) for end, stems in pair.items()} for pair in ends]
    return max(({field: found[field][0] for field in fields if found[field]} for found in options), key=len)


def names_fields(cells: Sequence[str], fields: Sequence[str]) -> bool:
    """Whether the cells name enough fields to be no data, although they may not name all."""
    found = [cells[place] for place in recognised(cells, fields).values()]
    long = [cell for cell in found if len(word(cell)) > 1]
    is_sure = any(word(cell) in _RELATION or re.fullmatch(r"type\(\w+\)|\w\.type|:TYPE", cell) for cell in long)
    return len(long) >= 2 or is_sure or "negated" in map(word, cells)


def chosen(columns: Columns) -> list[str]:
    return [str(name).strip() for name in (columns.split(",") if isinstance(columns, str) else columns or ())]


def numbered(columns: Columns, fields: Sequence[str]) -> Places | None:
    """What `columns` says without a header: numbers (2,1,3), or each column's field (tail,head,relation,x)."""
    names = chosen(columns)
    given = f"{option('columns')} is {','.join(names)!r}"
    if all(names.count(field) == 1 for field in fields):
        return {field: names.index(field) for field in fields}
    if names and not len(names) == len(set(names)) == len(fields):
        raise PatheError(f"{given}, but must name {len(fields)} different columns")
    if not names or not all(re.fullmatch("[0-9]{1,9}", name) for name in names):
        return None
    if min(map(int, names)) == 0:
        raise PatheError(f"{given}, but columns are numbered from 1")
    return {field: int(name) - 1 for field, name in zip(fields, names, strict=True)}


def named(header: Sequence[str], columns: Columns, fields: Sequence[str]) -> Places | None:
    """The places, if the header has the cells that `columns` names."""
    names = chosen(columns)
    by_field = all(field in names for field in fields)
    if not names or (numbered(columns, fields) and not by_field):
        return None
    for cells, wanted in (list(header), names), (list(map(word, header)), list(map(word, names))):
        if all(name in cells for name in wanted):
            places = dict(zip(names if by_field else fields, map(cells.index, wanted), strict=True))
            return {field: places[field] for field in fields}
    return None


def find_places(table: Table, fields: Sequence[str], fewest: int, columns: Columns = None) -> Places:
    """The places of at least `fewest` of the fields."""
    header = table.header or []
    shown = ", ".join(repr(cell[:40]) for cell in table.first[:12])
    if chosen(columns):
        places = named(header, columns, fields) or numbered(columns, fields) or {}
        if not places or max(places.values()) >= table.width:
            given = ",".join(chosen(columns))
            raise PatheError(f"{table.where}: {option('columns')} is {given!r}, but the columns are {shown}")
    elif len(places := recognised(header, fields)) < fewest:
        is_named = names_fields(header, fields)
        width = max((place + 1 for place, cell in enumerate(header) if cell), default=table.width)
        places = places if is_named and width >= fewest else {}
        ends = {end: place for end, place in places.items() if end != "relation"}
        in_order = all(fields.index(field) == place for field, place in places.items())
        if width > len(fields) or (ends and not in_order) or (header and width < fewest):
            found = recognised(header, fields)
            missing = " or ".join(field for field in fields if field not in found)
            cause = f"the header names no {missing} column" if is_named else f"{width} columns and no known header"
            raise PatheError(f"{table.where}: {cause} ({shown}); {advice(table, fields, found if is_named else {})}")
        free = (place for place in range(len(fields) + 1) if place not in places.values())
        places = {field: places[field] if field in places else next(free) for field in fields}
        places = {field: place for field, place in places.items() if place < table.width or not header}
    for place in places.values():
        if header and header.count(header[place]) > 1 and not numbered(columns, fields):
            raise PatheError(f"{table.where}: two columns are called {header[place]!r}; rename one")
    return places


def advice(table: Table, fields: Sequence[str], places: Places) -> str:
    """How to say what the columns of a table are, starting from those that are known."""
    if len(fields) < 3:
        return f"give it a header such as {', '.join(fields)}"
    free = (place for place in range(len(fields) + 1) if place not in places.values())
    entry: dict[str, object] = {"file": table.where}
    for field in fields:
        if field == "relation" and field not in places and (table.width < 3 or len(places) == 2):
            entry[field] = {"value": "related to"}
        else:
            entry[field] = reference(table, places[field] if field in places else next(free))
    return (
        f"name the head, relation and tail columns by header or by number, as in {option('columns', '1,2,3')}, "
        f"or {description('facts', entry)}"
    )


def reference(table: Table, place: int) -> str | int:
    """What a description calls a column."""
    return table.header[place] if table.header and place < table.width else place + 1


def description(section: str, entry: dict[str, object]) -> str:
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items())
    return f"say what it holds in a graph description, graph.yaml, such as:\n{section}:\n  - " + "\n    ".join(lines)
