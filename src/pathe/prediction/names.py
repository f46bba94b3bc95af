"""The names and types that a graph's entity table gives its ids."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from pathe.errors import PatheError, option
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph
from pathe.graph.relabel import find, look_up

log = logging.getLogger(__name__)

ANY_TYPE = -1
"""In place of an edge type, for an entity that is given with no relation."""
_MISFIT = 2
"""What the wrong type counts against an entity, where another spelling of its name counts 1."""


@dataclass(frozen=True, eq=False)
class Names:
    graph: Graph

    @cached_property
    def _rows(self) -> pl.DataFrame:
        """The name and the type of each entity, or null."""
        return (self.graph.table or EntityTable()).of(self.graph.entities).select("name", "type")

    @cached_property
    def has_names(self) -> bool:
        table = self.graph.table
        return table is not None and bool(table.rows["name"].count() or table.relation_names)

    @cached_property
    def entities(self) -> pl.Series:
        """What each entity is shown as: its name, or else its label."""
        return self.graph.entities if self.graph.table is None else self._rows["name"].fill_null(self.graph.entities)

    @cached_property
    def relations(self) -> tuple[str, ...]:
        return self.graph.relations if self.graph.table is None else self.graph.table.relations(self.graph.relations)

    def along(self, path_graph: Graph) -> "Names":
        """Those of a graph that is this one, followed by derived relations and nodes."""
        if path_graph is self.graph:
            return self
        from pathe.graph.derived.augmenting import MARK

        table = self.graph.table or EntityTable()
        further = path_graph.entities[self.graph.num_entities :].to_frame("id").join(table.rows, on="id", how="anti")
        nodes = further.with_columns(name=pl.col("id").str.strip_prefix(MARK))
        derived = {
            label: f"{label.removeprefix(MARK)} (derived)" for label in path_graph.relations[self.graph.num_relations :]
        }
        rows = pl.concat([table.rows, nodes], how="diagonal")
        return Names(replace(path_graph, table=EntityTable(rows=rows, relation_names=table.relation_names | derived)))

    @cached_property
    def types(self) -> pl.Series:
        """The entities' distinct types, sorted."""
        return self._rows["type"].drop_nulls().unique().sort()

    @cached_property
    def _type_ids(self) -> np.ndarray:
        """[N]: each entity's place in `types`, or -1."""
        return self._rows["type"].cast(pl.Enum(self.types)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()

    @cached_property
    def _standing(self) -> np.ndarray:
        """The sorted keys, edge type · len(types) + entity type, of the types that edges start from."""
        bundles = self.graph.counts.tocoo()
        types = self._type_ids[bundles.row]
        return np.unique(bundles.col[types >= 0].astype(np.int64) * len(self.types) + types[types >= 0])

    def _usual(self, edge_types: np.ndarray) -> np.ndarray:
        """[2, n]: where the entity types that each edge type starts from begin and end in `_standing`."""
        first = edge_types.astype(np.int64) * len(self.types)
        return np.searchsorted(self._standing, [first, first + len(self.types)])

    def misfits(self, entities: np.ndarray, edge_types: np.ndarray) -> np.ndarray:
        """bool [n]: whether edges of that type start from entities of other types, but never from this one's."""
        if self.graph.table is None or self.types.is_empty():
            return np.zeros(len(entities), bool)
        types, (starts, stops) = self._type_ids[entities], self._usual(edge_types)
        keys = edge_types.astype(np.int64) * len(self.types) + types
        stands = np.searchsorted(self._standing, keys, "right") > np.searchsorted(self._standing, keys)
        return (types >= 0) & (stops > starts) & ~stands

    def describe_misfit(self, entity: int, edge_type: int) -> str:
        backward, relation = divmod(edge_type, self.graph.num_relations)
        (start,), (stop,) = self._usual(np.array([edge_type]))
        usual = ", ".join(map(repr, self.types.gather(self._standing[start:stop] % len(self.types))[:5]))
        end = "tail" if backward else "head"
        return (
            f"{self._shown(entity)} has the type {self._rows['type'][entity]!r}, which is never the {end} of "
            f"{self.graph.relations[relation]!r} in this graph; its {end}s have the type {usual}"
        )

    def _shown(self, entity: int) -> str:
        name, label = self.entities[entity], self.graph.entities[entity]
        return repr(label) if name == label else f"{name!r} ({label})"

    @cached_property
    def _by_name(self) -> pl.DataFrame:
        named = self._rows.with_row_index("entity").drop_nulls("name")
        return named.select("entity", "name", key=pl.col("name").str.to_lowercase())

    def find(self, texts: pl.Series, edge_types: np.ndarray) -> np.ndarray:
        """int32 [n]: the entity that each text names, in any case, or -1.

        Of several, it is the one whose type fits the edge that is to start from it, and then the one spelt the same.
        """
        asked = pl.DataFrame({"text": texts.str.normalize("NFC"), "edge_type": edge_types})
        place = ["text", "edge_type"]
        matches = asked.unique().with_columns(key=pl.col("text").str.to_lowercase()).join(self._by_name, on="key")
        misfit = self.misfits(matches["entity"].to_numpy(), matches["edge_type"].to_numpy())
        flaws = _MISFIT * pl.Series(misfit).cast(pl.Int8) + (matches["name"] != matches["text"])
        matches = matches.with_columns(flaws=flaws)
        best = matches.filter(pl.col("flaws") == pl.col("flaws").min().over(place)).sort(*place, "entity")
        if len(shared := best.filter(pl.len().over(place) > 1)):
            text, edge_type, entity = shared.select(*place, "entity").row(0)
            first, second = self.graph.entities.gather(shared["entity"][:2])
            neither_fits = shared["flaws"][0] >= _MISFIT
            advice = (
                f"neither fits: {self.describe_misfit(entity, edge_type)}" if neither_fits else "give the id instead"
            )
            raise PatheError(f"{text!r} is the name of both {first!r} and {second!r}; {advice}")
        if len(respelt := best.filter(pl.col("name") != pl.col("text"))):
            more = f", and likewise {len(respelt) - 1:,} more" if len(respelt) > 1 else ""
            log.info(f"{respelt['text'][0]!r} is taken as {self._shown(respelt['entity'][0])}{more}")
        entities = asked.join(best, on=place, how="left", maintain_order="left")["entity"]
        return entities.cast(pl.Int32).fill_null(-1).to_numpy()

    def find_relations(self, texts: pl.Series) -> np.ndarray:
        """int32 [n]: the relation that each text names, or -1."""
        names = pl.Series(self.relations)
        if len(shared := names.filter(names.is_duplicated() & names.is_in(texts.implode()))):
            first, second = pl.Series(self.graph.relations).filter(names == shared[0])[:2]
            raise PatheError(f"{shared[0]!r} is the name of both {first!r} and {second!r}; give the id instead")
        firsts = names.arg_unique().to_numpy()
        places = find(texts, names.gather(firsts))
        return np.where(places < 0, -1, firsts[places].astype(np.int32))

    def of_type(self, entity_type: str) -> np.ndarray:
        """The sorted ids of the entities of one type."""
        if self.types.is_empty():
            raise PatheError(
                f"no entity has a type, so choosing by type needs {option('names')} with the columns id, name and type"
            )
        return np.flatnonzero(self._type_ids == look_up([entity_type], self.types, "type")[0])
