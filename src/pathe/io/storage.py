"""A dataset as a folder of labelled train, valid and test files, which is also a GRAPH for any command."""

from pathlib import Path

import polars as pl

from pathe.graph.dataset import Dataset
from pathe.graph.numbering import labelled
from pathe.graph.source import Source, from_tables
from pathe.io.writing import write_table


def write_dataset(dataset: Dataset, folder: Path, suffix: str = ".parquet") -> None:
    """The bytes of the train and valid files do not depend on the test triples, nor on the thread count."""
    for name, triples in reversed(dataset.splits.items()):  # until train is there, the folder is no graph
        write_table(labelled(dataset.context, triples), folder / f"{name}{suffix}", header=False)
    if dataset.inference:
        write_dataset(dataset.inference, folder / "inference", suffix)


def read_dataset(folder: Path, *, test: bool = True) -> Dataset:
    """With `test` off, only the train and valid files are opened: all that training may depend on."""
    return _read_source(folder, test).dataset()


def _read_source(folder: Path, test: bool) -> Source:
    splits = ("train", "valid", "test") if test else ("train", "valid")
    tables = {name: pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in splits}
    inference = _read_source(folder / "inference", test) if test and (folder / "inference").is_dir() else None
    return from_tables(str(folder), tables, is_split=True, inference=inference)
