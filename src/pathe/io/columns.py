"""Which column of a table holds which field: by its header, by its place, or as `--columns` says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pathe.errors import PatheError

Columns = str | Sequence[str | int] | None
Places = dict[str, int]
"""The column of each field, from 0."""

# A head's name counts only with its own kind of tail: beside Person and Object, Source is provenance.
_ENDS = [
    ("head", "tail"),
    ("subject", "object"),
    ("source", "target"),
    ("source", "destination"),
    ("from", "to"),
    ("src", "dst"),
    ("start", "end"),
    ("entity1", "entity2"),
    ("node1", "node2"),
    ("subj", "obj"),
    ("h", "t"),
    ("s", "o"),
]
_RELATION = ("relation", "predicate", "relationship")
_NAMES = {
    "relation": (*_RELATION, "rel", "pred", "property", "metaedge", "edge", "interaction", "label", "type", "r", "p"),
    "entity": ("entity", "entities", "candidate", "candidates", "id", "label", "name", "tail", "head"),
    "id": ("id", "entity", "identifier", "node", "iri", "uri"),
    "name": ("name", "label", "title", "entityname", "nodename", "displayname"),
    "type": ("type", "kind", "category", "class", "entitytype", "nodetype"),
}
_ENDINGS = ("", "id", "entity", "node", "iri", "uri", "name", "label")


class NoSuchColumnsError(PatheError):
    """A table lacks the columns that `--columns` names."""


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@dataclass(frozen=True, eq=False)
class Layout:
    """The fields that a caller wants of a table."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    columns: Columns = None
    known: pl.Series | None = None
    """The labels of the graph that the table goes with, if it is not the graph itself."""

    @property
    def fields(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def fewest(self) -> int:
        """The columns that a table needs."""
        return len(self.required) or 2

    @property
    def advice(self) -> str:
        if len(self.required) < 3:
            return f"give the columns a header such as {', '.join(self.fields)}"
        return (
            f"name the {', '.join(self.fields)} columns with --columns, by header or by number, as in --columns 1,2,3"
        )

    @property
    def chosen(self) -> list[str]:
        names = self.columns.split(",") if isinstance(self.columns, str) else self.columns or ()
        return [str(name).strip() for name in names]

    def chosen_places(self) -> Places | None:
        """What `--columns` says without a header: numbers (2,1,3), or each column's field (tail,head,relation,x)."""
        chosen = self.chosen
        if all(chosen.count(field) == 1 for field in self.fields):
            return {field: chosen.index(field) for field in self.fields}
        if chosen and not len(chosen) == len(set(chosen)) == len(self.fields):
            raise PatheError(f"--columns is {','.join(chosen)!r}, but must name {len(self.fields)} different columns")
        if not chosen or not all(re.fullmatch("[0-9]{1,9}", name) for name in chosen):
            return None
        if min(map(int, chosen)) == 0:
            raise PatheError(f"--columns is {','.join(chosen)!r}, but columns are numbered from 1")
        return {field: int(name) - 1 for field, name in zip(self.fields, chosen, strict=True)}

    def recognised(self, header: Sequence[str]) -> Places:
        """The fields that the cells name in a usual way."""
        names = [_plain(cell) for cell in header]

        def match(known: dict[str, Sequence[str]]) -> Places:
            places: Places = {}
            for field in self.fields:
                for stem in known.get(field, (field,)):
                    endings = ("",) if len(stem) < 3 else (*_ENDINGS, "type") if field == "relation" else _ENDINGS
                    found = [names.index(stem + end) for end in endings if stem + end in names]
                    if found := [place for place in found if place not in places.values()]:
                        places[field] = found[0]
                        break
            return places

        return max((match({**_NAMES, "head": (head,), "tail": (tail,)}) for head, tail in _ENDS), key=len)

    def named(self, header: Sequence[str]) -> Places | None:
        """The places, if the cells name all that is needed: as `--columns` has it, or else in a usual way."""
        if chosen := self.chosen:
            roles = all(field in chosen for field in self.fields)
            if not roles and self.chosen_places():
                return None
            for names, wanted in (list(header), chosen), (list(map(_plain, header)), list(map(_plain, chosen))):
                if all(name in names for name in wanted):
                    places = [names.index(name) for name in wanted]
                    own = dict(zip(chosen if roles else self.fields, places, strict=True))
                    return {field: own[field] for field in self.fields}
            return None
        found = self.recognised(header)
        return found if len(found) >= self.fewest and found.keys() >= set(self.required) else None

    def resembles_header(self, cells: Sequence[str]) -> bool:
        """Whether the cells name enough fields to be no data, although they may not name all."""
        names = [_plain(cells[place]) for place in self.recognised(cells).values()]
        return sum(len(name) > 1 for name in names) >= 2 or any(name in _RELATION for name in names)

    def places(self, where: str, first: Sequence[str], width: int, is_header: bool) -> Places:
        """first: the header if there is one, else a row of the table's usual `width`."""
        shown = ", ".join(repr(cell[:40]) for cell in first[:12])
        if is_header and (places := self.named(first)):
            for place in places.values():
                if first.count(first[place]) > 1:
                    raise PatheError(f"{where}: two columns are called {first[place]!r}; rename one")
            return places
        if self.chosen:
            places = self.chosen_places()
            if places is None or max(places.values()) >= width:
                raise NoSuchColumnsError(
                    f"{where}: --columns is {','.join(self.chosen)!r}, but the columns are {shown}"
                )
            return places
        in_order = dict(zip(self.fields, range(len(self.fields) if not is_header else width), strict=False))
        if is_header and self.resembles_header(first):
            found = self.recognised(first)
            if not self.fewest <= width <= len(self.fields) or not found.items() <= in_order.items():
                missing = " or ".join(field for field in self.required or self.fields if field not in found)
                raise PatheError(f"{where}: the header ({shown}) names no {missing} column; {self.advice}")
        if width > len(self.fields):
            raise PatheError(f"{where}: {width} columns and no known header names ({shown}); {self.advice}")
        if is_header and width < self.fewest:
            raise PatheError(f"{where}: {width} columns ({shown}), expected {', '.join(self.fields)}")
        return in_order
