"""A progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn


@contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Callable[[float, str], None]]:
    """Gives update(share done, note). Nothing is drawn into a file or a pipe, and standard output is left alone."""
    console = Console(file=sys.stderr)
    if not shown or not (console.is_terminal or console.is_jupyter):
        yield lambda done, note: None
        return
    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    with Progress(
        title,
        *columns,
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda done, note: bar.update(task, completed=done, description=note)
