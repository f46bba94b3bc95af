"""Find the table in a text: its separator, its header, and the lines around it that are no data."""

import csv
import re
from collections.abc import Callable

import polars as pl

from pathe.errors import PatheError
from pathe.graph.limits import LIMITS, check_limit
from pathe.io.table import CUT, PADDING, Table

IsHeader = Callable[[list[str]], bool]

WIDTH = pl.col("record").str.count_matches(CUT, literal=True) + 1
FILLED = pl.col("record").str.strip_chars_end(PADDING).str.count_matches(CUT, literal=True) + 1
"""The width without the empty cells at the end."""
_QUOTED = r'"(?:[^"]|"")*"'


def read_delimited(where: str, lines: pl.LazyFrame, has_quotes: bool, is_header: IsHeader, fewest: int) -> Table:
    """lines: `line` and `text`. fewest: the columns that a row of data has."""
    sample = lines.head(1000).collect()
    stated = re.fullmatch(r'"?sep=([\t,;|])"?[\t,;]*', sample["text"][0])  # Excel's way
    separator = stated[1] if stated else _separator(where, sample.lazy(), has_quotes, is_header, fewest)
    records = _records(lines.slice(1) if stated else lines, separator, has_quotes)
    widest = records.select(WIDTH.max()).item() or 0
    check_limit(where, "columns", widest, "check the separator and the line ends")
    start, header = _start(records, is_header, fewest)
    marked = records.filter(pl.col("record").str.contains(r"^ *#|^```\w*$"))  # a comment, or a page's code fence
    comments = marked.filter(FILLED.lt(fewest) if fewest > 1 else pl.col("record").str.starts_with("`"))
    notes = pl.concat([records.filter(pl.col("line") < start), comments]).unique().sort("line")
    skipped = notes.with_columns(pl.col("record").str.replace_all(CUT, separator)).rows()
    if skipped or header:
        records = records.filter(pl.col("line") >= start + bool(header), ~pl.col("line").is_in(notes["line"].implode()))
    width = len(header) if header else records.head(100_000).select(FILLED.mode().max()).item() or 0
    cells = pl.col("record").str.split(CUT).list
    table = records.lazy().with_columns(cells.get(at, null_on_oob=True).alias(str(at)) for at in range(widest + 2))
    return Table(where=where, cells=table, width=width, header=header, separator=separator, skipped=(*skipped,))


def _records(lines: pl.LazyFrame, separator: str, has_quotes: bool) -> pl.DataFrame:
    """`line` and `record` of each row that is not empty."""
    if separator == " ":
        lines = lines.with_columns(pl.col("text").str.strip_chars(" ").str.replace_all(" +", " "))
    lines = lines.with_columns(record=pl.col("text").str.replace_all(separator, CUT, literal=True))
    if has_quotes:
        bare = lines.collect()
        unquoted = _unquoted(bare["text"], bare["record"], separator)
        is_syntax = separator != "\t" or _quotes_are_syntax(bare["record"], unquoted)
        lines = (bare.with_columns(record=unquoted) if is_syntax else bare).lazy()
    return lines.drop("text").filter(pl.col("record").str.contains(f"[^{PADDING}]")).collect(engine="streaming")


def _unquoted(lines: pl.Series, bare: pl.Series, separator: str) -> pl.Series:
    """The records by the rules of CSV. In a line that breaks them, an unpaired quote is part of its label."""
    cell = f'(?: *"[^"{CUT}]*" *|[^"{CUT}]*)'
    starts = (~bare.str.contains(f"^{cell}(?:{CUT}{cell})*$")).arg_true()  # elsewhere, quotes need only be dropped
    records = bare.str.replace_all('"', "", literal=True)
    if starts.is_empty():
        return records
    closed = lines.str.replace_all(f'([^"])" +([{separator}]|$)', '${1}"${2}')
    texts, at = [*(closed + "\n"), '"end'], 0  # the last one breaks a quote that is still open
    parsed: dict[int, str] = {}

    def next_line() -> str:
        nonlocal at
        at += 1
        return texts[at - 1]

    csv.field_size_limit(LIMITS["bytes of text"])
    reader = csv.reader(iter(next_line, None), delimiter=separator, skipinitialspace=True, strict=True)
    for start in starts:
        if start >= at:
            at = start
            try:
                row = next(reader)
            except csv.Error:
                row, at = [re.sub('^ *"([^"]*)"$', r"\1", cell) for cell in bare[start].split(CUT)], start + 1
            parsed |= {start: CUT.join(row), **dict.fromkeys(range(start + 1, at), "")}
    return records.scatter(list(parsed), list(parsed.values()))


def _quotes_are_syntax(bare: pl.Series, unquoted: pl.Series) -> bool:
    """Many tab-separated files have no quoting. One that has quotes whole columns, or just the cells that need it."""
    rows = [records.filter(records != "").to_frame("record") for records in (bare, unquoted)]
    opened = bare.str.extract_all(f'(?:^|{CUT}) *"[^{CUT}]*').explode().drop_nulls().str.strip_chars(PADDING)
    if not opened.str.contains(f"^{_QUOTED}$").all():
        ragged = [records.select(WIDTH.ne(WIDTH.mode().max()).sum()).item() for records in rows]
        return ragged[1] < ragged[0] or not bare.str.contains(CUT, literal=True).any()
    return len(opened) >= max(2, len(rows[1])) or (len(opened) > 0 and opened.str.contains('^"(.*[",;].*)?"$').all())


def _separator(where: str, lines: pl.LazyFrame, has_quotes: bool, is_header: IsHeader, fewest: int) -> str:
    """The one that yields a header; else the tab; else the one that cuts most lines alike."""
    fits: dict[str, tuple[bool, bool, int, bool]] = {}
    for separator in "\t,;| ":
        records = _records(lines, separator, has_quotes)
        widths = records.select(WIDTH).to_series()
        cut = widths.filter(widths > 1)
        if cut.is_empty() or (separator == " " and (fits or fewest == 1)):
            continue
        header = _start(records, is_header, fewest)[1] or []
        one_of_several = len(cut) == len(widths) and records.select((FILLED == 1).all()).item()
        if len(header) >= max(2, fewest) or (fewest == 1 and one_of_several):
            return separator
        width = max(cut.mode())
        alike = int((widths == width).sum())
        most = 2 * (len(cut) if separator == "\t" else alike) >= len(widths)
        fits[separator] = most, width >= fewest, alike, width <= 3
    if fewest == 1 or not fits or fits.get("\t", [False])[0]:
        return "\t"
    best = [separator for separator in fits if fits[separator] == max(fits.values())]
    if best[:2] == [",", ";"] and all(fits[","][:2]):
        raise PatheError(f"{where}: both ',' and ';' could be the separator; add a header, or a first line sep=;")
    return best[0]


def _start(records: pl.DataFrame, is_header: IsHeader, fewest: int) -> tuple[int, list[str] | None]:
    """The line on which the table begins, and its header if that is one. Titles may come before, but no run of data."""
    comments = records["record"].head(5000).str.starts_with("#").arg_min() or 0
    top = records.head(comments + (30 if fewest > 1 else 5))
    rows = {line: [cell.strip(PADDING) for cell in record.split(CUT)] for line, record in top.rows()}
    filled = {line: sum(map(bool, cells)) for line, cells in rows.items()}
    data = [line for line, cells in rows.items() if filled[line] >= fewest and not cells[0].startswith("# ")]
    for line, cells in rows.items():
        above = [filled[other] for other in data if other < line and rows[other][0][:1] not in "#`"]
        follows_data = sum(count > 2 for count in above) > 1 or (fewest == 1 and bool(above))
        if (not follows_data or line - 1 not in rows) and filled[line] >= fewest and is_header(cells):
            return line, cells
    if not data or fewest == 1:
        return 0, None
    titles = all(filled[line] == 1 or cells[0].startswith("#") for line, cells in rows.items() if line < data[0])
    return data[0] if titles or data[0] - 1 not in rows else 0, None
