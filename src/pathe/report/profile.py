"""The verb `profile`. Every command imports it through the API, so it loads the analyses only when called."""

import logging
import os
from pathlib import Path
from typing import Any

from pathe.errors import PatheError
from pathe.io.columns import Columns
from pathe.io.loading import input_files, load_graph
from pathe.io.writing import atomic
from pathe.report.profile_text import advice

log = logging.getLogger(__name__)


def profile(
    graph: Any,
    *,
    report: str | os.PathLike[str] | None = None,
    brief: bool = False,
    columns: Columns = None,
    names: Any = (),
    progress: bool = True,
) -> dict[str, Any]:
    """A graph's structural metrics by name, None where undefined, and under "advice" what they mean for training.

    report: an HTML file to write them to, with plots.
    brief: leave out the slower metrics, which the advice does not need. A report always has all of them.
    """
    from pathe.analysis.profile import profile_source

    path = None if report is None else _report_file(report, graph)
    source = load_graph(graph, columns=columns, names=names)
    if path is not None and path.resolve() in input_files(source):
        raise PatheError(f"writing {path} would replace an input; choose another name")
    found = profile_source(source, brief=brief and path is None, progress=progress)
    if path is not None:
        from pathe.report.profile_page import page

        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic(path) as file:
                file.write(page(found).encode())
        except OSError as error:
            raise PatheError(f"{path}: cannot be written: {error.strerror or error}") from error
        log.info("wrote %s", path)
    summary = found.summary()
    return summary | {"advice": advice(summary)}


def _report_file(report: str | os.PathLike[str], graph: Any) -> Path:
    """Refuse a bad name before any work."""
    path = Path(report).expanduser()
    target = path.resolve()  # a link is written through
    if path.is_dir():
        raise PatheError(f"{path} is a folder; name a file, such as {path / 'profile.html'}")
    if isinstance(graph, str | os.PathLike) and target == Path(graph).expanduser().resolve():
        raise PatheError(f"writing {path} would replace the input; choose another name")
    if target.suffix.lower() not in (".html", ".htm"):  # which also spares every file of a folder of splits
        raise PatheError(f"{target if path.is_symlink() else path}: the report's name must end in .html")
    return path
