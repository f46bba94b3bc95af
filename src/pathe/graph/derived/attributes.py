"""Edges from entities to a node for each type, each category and each range of a number.

A model without parameters for entities cannot tell one such node from another, but it can tell relations apart. So the
commonest values have relations of their own.

Each function takes and gives tables. It gives the columns row, of the entity table; relation; and node, a label.
"""

import polars as pl

MOST_ATTRIBUTES = 64
"""Of categories, and of numbers: the attributes with the most edges are used."""
MOST_OWN_RELATIONS = 32
"""Of types, of categories and of numbers."""
_LEAST_FOR_OWN = 5
_MOST_RANGES = 64
_FEW_VALUES = 10
"""An attribute with no more distinct numbers than this is a category."""
_NUMERIC_SHARE = 0.9
_QUARTERS = "very low", "low", "high", "very high"


def types(rows: pl.DataFrame) -> pl.DataFrame:
    """rows: the columns row and type."""
    values = rows.select("row", attribute=pl.lit("type"), value="type").drop_nulls()
    return _edges(values, "is of ", pl.col("value"))


def categories(values: pl.DataFrame) -> pl.DataFrame:
    """values: the columns row, attribute and value."""
    return _edges(_with_numbers(values).filter(~pl.col("numeric")), "has ", pl.col("value"))


def numbers(values: pl.DataFrame) -> pl.DataFrame:
    """The n values of an attribute fall into about √n / 2 ranges of equal size. Equal numbers stay together."""
    ranges = 4 * (pl.len().sqrt() / 8).round().clip(1, _MOST_RANGES // 4)
    quantile = (pl.col("number").rank("average") - 0.5) / pl.len()
    ranged = (
        _with_numbers(values)
        .filter("numeric", pl.col("number").is_not_null())
        .with_columns(
            range=(quantile * ranges).floor().over("attribute"),
            quarter=(quantile * 4).cast(pl.Int32).over("attribute"),
        )
        .sort("number", "value")
    )
    label = pl.format("{} to {}", pl.col("value").first(), pl.col("value").last()).over("attribute", "range")
    quarter = pl.col("quarter").replace_strict(dict(enumerate(_QUARTERS)), return_dtype=pl.String)
    return _edges(ranged.with_columns(value=label), "has a value of ", quarter)


def _with_numbers(values: pl.DataFrame) -> pl.DataFrame:
    """Adds `number`, null unless the value is a number or an ISO date, and whether the attribute is numeric."""
    text = pl.col("value").str.strip_chars()
    plain = text.cast(pl.Float64, strict=False)
    date = text.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    year = date.dt.year() + date.dt.ordinal_day() / 367
    number = pl.col("number")
    numeric = (number.is_not_null().mean() >= _NUMERIC_SHARE) & (number.drop_nulls().n_unique() > _FEW_VALUES)
    return (
        values.drop_nulls()
        .unique()
        .with_columns(number=pl.when(plain.is_finite()).then(plain).otherwise(year))
        .with_columns(numeric=numeric.over("attribute"))
    )


def _edges(values: pl.DataFrame, verb: str, level: pl.Expr) -> pl.DataFrame:
    """level: what a relation of its own says of the value."""
    shared = values.select("row", "attribute", "value", level=level).filter(
        pl.col("row").n_unique().over("attribute", "value") > 1
    )
    shared = shared.join(_commonest(shared, ["attribute"], MOST_ATTRIBUTES), on="attribute", how="semi")
    keys = ["attribute", "level"]
    own = _commonest(shared, keys, MOST_OWN_RELATIONS).filter(pl.col("len") >= _LEAST_FOR_OWN)
    general = verb + pl.col("attribute")
    return shared.join(own, on=keys, how="left").select(
        "row",
        relation=pl.when(pl.col("len").is_null()).then(general).otherwise(pl.format("{} ({})", general, "level")),
        node=pl.format("{}: {}", "attribute", "value"),
    )


def _commonest(values: pl.DataFrame, keys: list[str], count: int) -> pl.DataFrame:
    return values.group_by(keys).len().sort(-pl.col("len").cast(pl.Int64), *keys).head(count)
