"""`pathe profile`."""

import shutil
from pathlib import Path
from typing import Annotated

from typer import Option

from pathe.cli.console import print_json
from pathe.cli.options import Columns, GraphArgument, Json, Names


def profile(
    graph: GraphArgument,
    report: Annotated[
        Path | None, Option("--report", metavar="FILE.html", help="Also write a page with plots and every metric.")
    ] = None,
    columns: Columns = None,
    names: Names = None,
    as_json: Json = False,
) -> None:
    """Describe a graph's structure, and what it means for training and scores."""
    # Not through the API, which loads torch: the summary does without it.
    from pathe.report import profile as verb
    from pathe.report.profile_text import summary_text

    found = verb.profile(graph, report=report, brief=not as_json, columns=columns, names=names)
    if as_json:
        print_json(found)
    else:
        print(summary_text(found, min(120, max(60, shutil.get_terminal_size((120, 0)).columns))))
