"""Which file of a folder is which split, and that none with facts is passed over."""

import re
from collections.abc import Collection
from pathlib import Path

import polars as pl

from pathe.errors import PatheError
from pathe.graph.numbering import TRIPLE
from pathe.io.columns import recognised, word
from pathe.io.facts import open_labels
from pathe.io.files import PACKINGS
from pathe.io.rdf import SYNTAXES, Statements

SPLITS = {"train": "train|training", "valid": "valid|validation|val|dev", "test": "test|testing"}
DESCRIPTION = "graph.yaml"
_PACKED = rf"(\.({'|'.join(PACKINGS)}))?"
_USUAL = rf"(\.(tsv|csv|txt|tab|parquet|pq|nt|ttl))?{_PACKED}"
_RARE = rf"\.(sif|dat|triples|kg|json|jsonl|ndjson|xlsx|xls|ods|{'|'.join(SYNTAXES)}){_PACKED}"
_NEGATIVES = r"(?i)(^|[\W_])(negs?|negatives?)([\W_]|$)"
_NO_FACTS = r"(?i)(^|[\W_])(false|readme|licen[cs]e|notes?)([\W_]|$)"


def _files(folder: Path) -> list[Path]:
    """Those that could hold facts."""
    try:
        paths = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith((".", "~$")))
    except OSError as error:
        raise PatheError(f"{folder}: cannot be read: {error.strerror}") from error
    return [path for path in paths if not re.search(_NEGATIVES, path.name)]


def _matches(folder: Path, split: str) -> list[Path]:
    """The files with the split's plain name, or else OpenKE's, or else with more words, as in my-graph_train.csv."""
    names = f"({SPLITS[split]})"
    patterns = names, f"{names}2id", rf"(.+[-_. ])?{names}([-_. ](triples|set|data))?"
    # A rare ending needs the plain name, since results_test.json is no split.
    for pattern in (*(pattern + _USUAL for pattern in patterns), names + _RARE):
        if found := [path for path in _files(folder) if re.fullmatch(pattern, path.name, re.IGNORECASE)]:
            return found
    return []


def has_training_file(folder: Path) -> bool:
    return folder.is_dir() and bool(_matches(folder, "train"))


def split_files(folder: Path) -> dict[str, Path]:
    """The training file and whichever of the other two there are, by split."""
    found = {split: matches for split in SPLITS if (matches := _matches(folder, split))}
    if "train" not in found:
        held = ", ".join(path.name for path in _files(folder)[:5]) or "no file"
        raise PatheError(
            f"{folder}: no training file such as train.tsv (it holds {held}); "
            f"give a folder with train, valid and test files or with a {DESCRIPTION}, or one file of triples"
        )
    for split, matches in found.items():
        if len(matches) > 1:
            raise PatheError(f"{folder}: both {matches[0].name} and {matches[1].name} could be {split}; keep one")
    return {split: matches[0] for split, matches in found.items()}


def check_all_used(folder: Path, used: Collection[Path], tables: Collection[pl.DataFrame]) -> None:
    """Refuse a folder with further facts than those of the tables, which were read from the `used` files."""
    others = [path for path in _files(folder) if path.resolve() not in used and not re.search(_NO_FACTS, path.name)]
    others = [path for path in others if re.fullmatch(rf"[^.]+|.+(?=\.)({_USUAL}|{_RARE})", path.name, re.IGNORECASE)]
    facts = pl.concat(table.select(TRIPLE) for table in tables)
    if unused := [path.name for path in others if _has_further_facts(path, facts)]:
        raise PatheError(
            f"{folder}: the triples of {', '.join(unused)} would go unused. Move them out of the folder, list them in "
            f"a {DESCRIPTION}, or, for an inductive split, move them into inference/ as its train, valid and test files"
        )


def _has_further_facts(path: Path, facts: pl.DataFrame) -> bool:
    try:
        table = open_labels(path, TRIPLE, 3)
        if isinstance(table, Statements):
            rows, is_stated = table.triples, True
        else:
            places = recognised(table.header or (), TRIPLE)
            is_stated = len(places) == 3
            is_results = "score" in map(word, table.header or ()) and "rank" in map(word, table.header or ())
            if is_results or not (is_stated or 3 <= table.width <= 5):
                return False
            rows = table.top(10_000).take(places if is_stated else {"head": 0, "relation": 1, "tail": 2}).drop_nulls()
    except PatheError:
        return False  # it is no table
    if rows.slice(len(rows) > 1).join(facts, on=TRIPLE, how="anti").is_empty():  # the first row may be a header
        return False
    entities = pl.concat([facts["head"], facts["tail"]]).implode()
    known = {"head": entities, "relation": facts["relation"].implode(), "tail": entities}
    head, relation, tail = (2 * rows[field].is_in(known[field]).sum() > len(rows) for field in TRIPLE)
    has_new_relations = head and tail and 2 * rows["relation"].n_unique() <= len(rows)
    links = rows.filter(pl.col("head") != pl.col("tail"), pl.col("head").cast(pl.Float64, strict=False).is_null())
    is_another_graph = not head and 10 * links["tail"].is_in(links["head"].implode()).sum() > len(rows)
    return is_stated or relation or has_new_relations or is_another_graph
