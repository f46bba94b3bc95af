"""The one reader of tables."""

from pathlib import Path

import polars as pl


def describe(source):
    return str(source) if isinstance(source, str | Path) else "the frame"


def read_table(source, fields, *, optional=(), columns=None):
    if isinstance(source, pl.DataFrame):
        return source.select(fields)
    if str(source).endswith(".parquet"):
        return pl.read_parquet(source)
    schema = dict.fromkeys([*fields, *optional], pl.String)
    return pl.read_csv(source, separator="\t", has_header=False, quote_char=None, schema=schema)
