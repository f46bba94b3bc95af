"""What is known of entities besides their facts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

FIELDS = ("id", "name", "type", "description")
ATTRIBUTE = ("id", "attribute", "value")


def _empty(columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(columns, pl.String))


@dataclass(frozen=True, eq=False, kw_only=True)
class EntityTable:
    """Rows are found by label, so one table serves every split and numbering. It may list entities with no fact."""

    rows: pl.DataFrame = field(default_factory=lambda: _empty(FIELDS))
    """Text columns id, name, type and description, with one row for each id. All but the id may be null."""
    attributes: pl.DataFrame = field(default_factory=lambda: _empty(ATTRIBUTE))
    """Text columns id, attribute and value. An entity may have several values of one attribute."""
    relation_names: dict[str, str] = field(default_factory=dict)
    """Readable names, by relation label."""
    files: tuple[Path, ...] = ()
    """The files that it was read from."""

    def of(self, labels: pl.Series) -> pl.DataFrame:
        """The row of each label, in their order. All but the id is null for a label that is not listed."""
        return labels.to_frame("id").join(self.rows, on="id", how="left", maintain_order="left")

    def names(self, labels: pl.Series) -> pl.Series:
        """What to show for each entity: its name, or else its label. Names may repeat."""
        return self.of(labels)["name"].fill_null(labels).alias(labels.name)

    def types(self, labels: pl.Series) -> pl.Series:
        """The type of each entity, or null."""
        return self.of(labels)["type"]

    def relations(self, labels: Sequence[str]) -> tuple[str, ...]:
        """What to show for each relation: its name, or else its label."""
        return tuple(self.relation_names.get(label, label) for label in labels)

    def called(self, names: pl.Series) -> pl.DataFrame:
        """The rows of every entity that has one of the names."""
        return self.rows.filter(pl.col("name").is_in(names.implode()))

    def equals(self, other: "EntityTable") -> bool:
        same_rows = self.rows.equals(other.rows) and self.attributes.equals(other.attributes)
        return same_rows and self.relation_names == other.relation_names
