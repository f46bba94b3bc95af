"""Cells that are no labels: whether a row is denied, its time, and a condition on it."""

import re
from collections.abc import Collection

import polars as pl

from pathe.errors import PatheError
from pathe.io.columns import word
from pathe.io.table import Table

_YES = r"(?i)^(\+?1(\.0*)?|true|t|yes|y|pos|positive)$"
_NO = r"(?i)^(-1(\.0*)?|0(\.0*)?|false|f|no|n|neg|negative)$"
_DENIALS = ("negated", "negation", "negative", "denied", "not", "false")
_TRUTHS = ("label", "truth", "true", "positive", "valid", "correct", "exists", "class", "target", "y")
_TIMES = ("%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M%#z")
_COMPARED = r"\s*\)*\s*(?:[=<>!~]+\*?|(?:not\s+)?(?:i?like|in|between)\b)\s*\(?\s*"


def is_marks(cells: pl.Series) -> bool:
    """Whether the cells say true or false, and nothing else."""
    return cells.count() > 0 and cells.str.contains(f"{_YES}|{_NO}").all()


def denied(table: Table, used: Collection[int]) -> pl.Series:
    """The lines that a column other than the `used` ones marks as false."""
    found = [pl.Series("line", [], pl.UInt32)]
    is_bare = not table.is_named
    for place in set(range(table.width)) - set(used):
        name = "" if is_bare else re.sub("^is", "", word(table.first[place]))
        is_truth = name in _TRUTHS or (is_bare and place == table.width - 1)
        if not is_truth and name not in _DENIALS and not name.endswith(("modifier", "qualifier")):
            continue
        rows = (
            table.take({"cell": place})
            .drop_nulls()
            .filter(pl.col("cell") != table.first[place] if table.header else True)
        )
        says_not = rows["cell"].str.contains(r"(?i)^(not|negated|negative)\b")
        if name in _DENIALS:
            if len(odd := rows.filter(~says_not & ~pl.col("cell").str.contains(f"{_YES}|{_NO}"))):
                line, cell = odd.row(0)
                raise PatheError(f"{table.at(line)}: {table.first[place]} is {cell!r}; write true or false")
            says_not |= rows["cell"].str.contains(_YES)
        elif is_truth:
            is_false = rows["cell"].str.contains(_NO)
            only_zeros = is_bare and (rows["cell"] == "0").all()  # which may as well be a time or a weight
            says_not = is_false & (is_marks(rows["cell"]) and not only_zeros)
        found.append(rows.filter(says_not)["line"])
    return pl.concat(found).unique().sort()


def times(cells: pl.Series) -> pl.Series:
    """Numbers if all are, or else ISO 8601 dates and times, in UTC. Null for any other cell."""
    for kind in pl.Int64, pl.Float64:
        if (numbers := cells.cast(kind, strict=False)).null_count() == cells.null_count():
            return numbers.fill_nan(None) if kind == pl.Float64 else numbers
    text = pl.first().str.extract(r"^(\d{4}\b.*)").str.replace("T", " ").str.replace_all("/", "-")
    text = text.str.replace(r"^(\d{4})$", "${1}-01").str.replace(r"^(\d{4}-\d\d)$", "${1}-01")
    forms = (text.str.to_datetime(form, time_unit="us", time_zone="UTC", strict=False) for form in _TIMES)
    return cells.to_frame().select(pl.coalesce(forms).dt.replace_time_zone(None)).to_series()


def satisfying(table: Table, condition: str, places: dict[str, int]) -> pl.Series:
    """The lines for which an SQL expression holds. A column is text only where it is compared with text, or is text."""
    cells = table.take({f"cell {name}": place for name, place in places.items()})
    columns = []
    for name in places:
        texts, own = cells[f"cell {name}"].alias(name), rf'"?\b{re.escape(name)}\b"?'
        numbers = texts.cast(pl.Float64, strict=False).fill_nan(None)
        odd = numbers.is_null() & texts.is_not_null()
        if re.search(f"{own}{_COMPARED}'|'{_COMPARED}{own}", condition, re.IGNORECASE):
            columns.append(texts)
        elif not odd.any():
            columns.append(numbers)
        elif re.search(rf"{own}{_COMPARED}[-+.\d]|\d{_COMPARED}{own}", condition, re.IGNORECASE):
            line, text = cells["line"].filter(odd)[0], texts.filter(odd)[0]
            raise PatheError(f"{table.at(line)}: {name} is {text!r}, which is no number; correct it, or leave it empty")
        else:
            columns.append(texts.str.contains(_YES) if is_marks(texts) else texts)
    holds = pl.DataFrame(columns).select(pl.sql_expr(condition)).to_series()
    if holds.dtype != pl.Boolean:
        raise PatheError(f"`where` is {condition!r}, which is neither true nor false; compare it, as in rating >= 4")
    return cells["line"].filter(holds)
