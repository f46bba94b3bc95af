"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ModelArgument = Annotated[
    Path, Argument(metavar="MODEL", help="The folder that `pathe train --out` wrote, or the word `pretrained`.")
]
GraphArgument = Annotated[
    str,
    Argument(metavar="GRAPH", help="A file of triples, a graph description, a folder of splits, or a benchmark."),
]
Columns = Annotated[
    str | None,
    Option("--columns", metavar="HEAD,RELATION,TAIL", help="Which columns hold the triples, by header or number."),
]
Candidates = Annotated[
    Path | None, Option("--candidates", metavar="FILE", help="Rank only these entities, one label a line.")
]
SplitSeed = Annotated[int, Option("--split-seed", metavar="N", min=0, help="Decides how one file is split.")]
Device = Annotated[str, Option("--device", metavar="DEVICE", help="cpu, cuda or cuda:N. auto is the CPU.")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
Names = Annotated[
    list[str] | None,
    Option(
        "--names", metavar="FILE", help="An entity table: id, name, type, description, attributes. May be repeated."
    ),
]
