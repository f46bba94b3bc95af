"""What is known of entities besides their facts."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True, eq=False, kw_only=True)
class EntityTable:
    """Rows are found by label, so one table serves every split and numbering. It may list entities with no fact."""

    rows: pl.DataFrame
    """Text columns id, name, type and description, with one row for each id. All but the id may be null."""
    attributes: pl.DataFrame
    """Text columns id, attribute and value. An entity may have several values of one attribute."""
    relation_names: dict[str, str]
    """Readable names, by relation label."""
