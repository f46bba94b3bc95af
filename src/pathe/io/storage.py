"""A dataset as a folder of labelled train, valid and test files, which is also a GRAPH for any command."""

from pathlib import Path

import polars as pl

from pathe.errors import PatheError
from pathe.graph.dataset import Dataset
from pathe.graph.entities import ATTRIBUTE, FIELDS, EntityTable
from pathe.graph.numbering import labelled
from pathe.graph.source import Source, from_tables
from pathe.io.writing import write_table

_TABLE = "entity_table.parquet"


def stored_files(folder: Path, suffix: str = ".parquet") -> list[Path]:
    """Every file that `write_dataset` may write or remove in the folder."""
    return [folder / name for name in (f"train{suffix}", f"valid{suffix}", f"test{suffix}", _TABLE)]


def write_dataset(dataset: Dataset, folder: Path, suffix: str = ".parquet") -> None:
    """The bytes of the train and valid files do not depend on the test triples, nor on the thread count."""
    _write_entity_table(dataset.train.table, folder / _TABLE)
    _write_splits(dataset, folder, suffix)


def _write_splits(dataset: Dataset, folder: Path, suffix: str) -> None:
    for name, triples in reversed(dataset.splits.items()):  # until train is there, the folder is no graph
        table = labelled(dataset.context, triples)
        write_table(table if suffix == ".parquet" else _plain_start(table), folder / f"{name}{suffix}", header=False)
    if dataset.inference:
        _write_splits(dataset.inference, folder / "inference", suffix)


def _plain_start(triples: pl.DataFrame) -> pl.DataFrame:
    """Begin with a fact that no reader takes for a header or a comment: one whose relation recurs."""
    is_plain = pl.col("relation").is_duplicated() & ~pl.col("head").str.contains("^[#?<_]|^sep=")
    first = triples.select(is_plain.arg_max()).item() or 0
    return pl.concat([triples.slice(first), triples.head(first)])


def _write_entity_table(table: EntityTable | None, path: Path) -> None:
    """One file for the three parts of the table; a row has the columns of one."""
    if table is None:
        path.unlink(missing_ok=True)
        return
    relations = pl.DataFrame(
        sorted(table.relation_names.items()), {"relation": pl.String, "name": pl.String}, orient="row"
    )
    write_table(pl.concat([table.rows, table.attributes, relations], how="diagonal"), path)


def read_entity_table(folder: Path) -> EntityTable | None:
    """The entity table that `write_dataset` stored in the folder, if the graph had one."""
    if not (path := folder / _TABLE).is_file():
        return None
    try:
        stored = pl.read_parquet(path, glob=False)
        return EntityTable(
            rows=stored.filter(pl.col("attribute").is_null(), pl.col("relation").is_null()).select(FIELDS),
            attributes=stored.select(ATTRIBUTE).drop_nulls(),
            relation_names=dict(stored.select("relation", "name").drop_nulls().rows()),
            files=(path.resolve(),),
        )
    except pl.exceptions.PolarsError as error:
        raise PatheError(f"{path}: cannot be read: {error}; remove it, or split the graph again") from error


def read_dataset(folder: Path, *, test: bool = True) -> Dataset:
    """With `test` off, only the train and valid files are opened: all that training may depend on."""
    return _read_source(folder, test, read_entity_table(folder)).dataset()


def _read_source(folder: Path, test: bool, table: EntityTable | None) -> Source:
    splits = ("train", "valid", "test") if test else ("train", "valid")
    tables = {name: pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in splits}
    inference = _read_source(folder / "inference", test, table) if test and (folder / "inference").is_dir() else None
    return from_tables(str(folder), tables, is_split=True, inference=inference, table=table)
