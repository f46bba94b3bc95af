"""RDF in and out. IRIs stay whole, and literals describe their subject."""

import itertools
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

import polars as pl

from pathe.errors import PatheError
from pathe.graph.limits import check_limit
from pathe.graph.numbering import TRIPLE
from pathe.io.columns import recognised

SYNTAXES = {"owl": "rdf"} | {name: name for name in ("nt", "nq", "ttl", "trig", "n3", "rdf", "xml", "jsonld")}

_BASE = "relative:/"
"""Stands in for a document's address, so that a relative IRI does not depend on where the file lies."""
_LABEL = "urn:pathe:"
"""Makes an IRI of a label that is none."""
_TERM = r"(?:<[^<>\n]*>|_:\S+)"
_COLUMNS = dict.fromkeys((*TRIPLE, "value", "language"), pl.String)


@dataclass(frozen=True, eq=False)
class Statements:
    where: str
    triples: pl.DataFrame
    """head, relation and tail of the statements between resources."""
    literals: pl.DataFrame
    """id, attribute, value and language."""
    others: int
    """How many statements have a literal or a triple as their object."""


def syntax_of(text: str) -> str | None:
    """The syntax of a text that is RDF although its name does not say so."""
    found = re.search(r"(?m)^[ \t]*[^#\s].*", text[: 1 << 16])
    first = found[0].strip() if found else ""
    if re.fullmatch(r"\?\w+(\t\?\w+){2,}", first) and _variables(first.split("\t")):
        return "results"
    if re.fullmatch(rf'{_TERM}\s+{_TERM}\s+[<_"].*[\s>"]\.(\s+#.*)?', first):
        return "nq"
    return "ttl" if re.match(r"(@prefix|@base|PREFIX)\s.*<", first) else None


def _variables(header: list[str]) -> list[int]:
    """The places of head, relation and tail among SPARQL's results, if that is what they are."""
    places = recognised(header, TRIPLE)
    return list(places.values()) if len(places) == 3 else [0, 1, 2] if len(header) == 3 else []


def read_rdf(where: str, text: str, syntax: str) -> Statements:
    from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

    def label(term: Any) -> str | None:
        return term.value if type(term) is NamedNode else f"_:{term.value}" if type(term) is BlankNode else None

    def row(statement: Any) -> tuple[str | None, ...]:
        head, tail = statement.subject, statement.object
        if type(tail) is Literal:
            return label(head), statement.predicate.value, None, tail.value, tail.language
        return label(head), statement.predicate.value, label(tail), None, None

    if syntax == "results":
        text, syntax = _as_turtle(text), "ttl"
    batches, count = [pl.DataFrame(schema=_COLUMNS)], 0
    try:
        statements = parse(text, RdfFormat.from_extension(syntax), base_iri=_BASE, lenient=True)
        while rows := list(map(row, itertools.islice(statements, 10_000))):
            check_limit(where, "rows", count := count + len(rows))
            batches.append(pl.DataFrame(dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True)), _COLUMNS))
    except SyntaxError as error:
        raise PatheError(f"{where}{f', line {error.lineno}' if error.lineno else ''}: {error.msg}") from error
    table = _relabelled(pl.concat(batches), has_unnamed=syntax not in ("nt", "nq"))
    triples = table.select(TRIPLE).drop_nulls()
    literals = table.select(id="head", attribute="relation", value="value", language="language")
    return Statements(where, triples, literals.drop_nulls(["id", "value"]), len(table) - len(triples))


def _as_turtle(results: str) -> str:
    """A row of SPARQL's tab-separated results is three terms of Turtle."""
    header, *rows = (line.split("\t") for line in results.lstrip().split("\n"))
    order = _variables([name.strip() for name in header])
    ordered = ([row[place] for place in order] if len(row) == len(header) else row for row in rows)
    return "\n" + "\n".join(" ".join(row) + " ." if any(row) else "" for row in ordered)


def _relabelled(table: pl.DataFrame, has_unnamed: bool) -> pl.DataFrame:
    labels = pl.concat([table[field] for field in TRIPLE])
    changes = {label: unquote(label.removeprefix(_LABEL)) for label in labels.filter(labels.str.starts_with(_LABEL))}
    if has_unnamed:
        # The parser names a node written as [] at random, and two readings of one file must agree.
        unnamed = labels.filter(labels.str.contains("^_:[0-9a-f]{24,32}$")).unique(maintain_order=True)
        changes |= {label: f"_:unnamed.{number}" for number, label in enumerate(unnamed, 1)}
    return table.with_columns(pl.col(TRIPLE).str.strip_prefix(_BASE).replace(changes).str.normalize("NFC"))


def as_ntriples(triples: pl.DataFrame) -> bytes:
    """A line for each row's head, relation and tail, whatever their labels. `read_rdf` gives the labels back."""
    from pyoxigraph import BlankNode, NamedNode

    def term(label: str, field: str) -> str:
        try:
            if label.startswith("_:") and field != "relation" and ":" not in label[2:]:
                return str(BlankNode(label[2:]))
            if not label.startswith((_LABEL, _BASE)):
                return str(NamedNode(label))
        except ValueError:
            pass
        return f"<{_LABEL}{quote(label, safe='')}>"

    terms = (
        pl.col(field).replace({label: term(label, field) for label in triples[field].unique()}) for field in TRIPLE
    )
    return triples.select(pl.format("{} {} {} .\n", *terms).str.join()).item().encode()
