"""`pathe split`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pathe.cli.console import printable
from pathe.cli.options import Columns, SplitSeed
from pathe.errors import PatheError


def split(
    file: Annotated[str, Argument(metavar="FILE", help="A file of triples.")],
    out: Annotated[Path, Option("--out", metavar="FOLDER", help="Where train.tsv, valid.tsv and test.tsv go.")],
    split_seed: SplitSeed = 0,
    relation: Annotated[
        list[str] | None, Option("--relation", metavar="R", help="Hold out only this relation; may be repeated.")
    ] = None,
    columns: Columns = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the splits that FOLDER holds.")] = False,
) -> None:
    """Cut one file into train, valid and test, exactly as `pathe train` does."""
    from pathe.io.folders import SPLITS
    from pathe.io.loading import load_graph
    from pathe.io.storage import write_dataset

    paths = {name: out / f"{name}.tsv" for name in SPLITS}
    for path in paths.values():
        if path.resolve() == Path(file).resolve():
            raise PatheError(f"{file} would be replaced by a part of itself; choose another --out")
        if path.exists() and not overwrite:
            raise PatheError(f"{path} exists; choose another --out, or pass --overwrite")
    source = load_graph(file, columns=columns)
    if source.is_split:
        raise PatheError(f"{file} is split already; give one file of triples")
    dataset = source.dataset(split_seed, relation or ())
    # An interrupted run must not leave a new training file beside an old test file, which it would overlap.
    for path in paths.values():
        path.unlink(missing_ok=True)
    write_dataset(dataset, out, ".tsv")
    for name, triples in dataset.splits.items():
        print(printable(f"{paths[name]}: {len(triples):,} triples"))
