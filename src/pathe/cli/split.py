"""`pathe split`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pathe.cli.console import printable
from pathe.cli.options import Columns, Names, SplitSeed
from pathe.errors import PatheError

SplitBy = Annotated[
    str,
    Option(
        "--split-by",
        metavar="random|time|head|tail",
        help="Hold out random facts, the latest ones, or all the facts of some heads or tails.",
    ),
]


def split(
    file: Annotated[str, Argument(metavar="FILE", help="A file of triples, or a graph description.")],
    out: Annotated[Path, Option("--out", metavar="FOLDER", help="Where train.tsv, valid.tsv and test.tsv go.")],
    split_seed: SplitSeed = 0,
    split_by: SplitBy = "random",
    relation: Annotated[
        list[str] | None, Option("--relation", metavar="R", help="Hold out only this relation; may be repeated.")
    ] = None,
    columns: Columns = None,
    names: Names = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the splits that FOLDER holds.")] = False,
) -> None:
    """Cut one file into train, valid and test, exactly as `pathe train` does."""
    from pathe.graph.splitting import SplitRule
    from pathe.io.folders import SPLITS
    from pathe.io.loading import input_files, load_graph
    from pathe.io.storage import stored_files, write_dataset
    from pathe.io.writing import atomic

    rule = SplitRule(seed=split_seed, by=split_by)
    paths = {name: out / f"{name}.tsv" for name in SPLITS}
    outputs = stored_files(out, ".tsv")

    def spare(inputs: list[Path]) -> None:
        for path in outputs:
            if path.resolve() in inputs:
                raise PatheError(f"{path} would be replaced by a part of itself; choose another --out")

    spare([Path(file).resolve()])
    for path in outputs:
        if path.exists() and not overwrite:
            raise PatheError(f"{path} exists; choose another --out, or pass --overwrite")
    source = load_graph(file, columns=columns, names=names)
    spare(input_files(source))
    if source.is_split:
        raise PatheError(f"{file} is split already; give one file of triples")
    dataset = source.dataset(rule, relation or ())
    # An interrupted run must not leave a new training file beside an old test file, which it would overlap.
    for path in paths.values():
        if path.exists():
            with atomic(path):  # emptied, and not removed, so that it keeps its mode
                pass
    write_dataset(dataset, out, ".tsv")
    for name, triples in dataset.splits.items():
        print(printable(f"{paths[name]}: {len(triples):,} triples"))
