"""The `pathe` command. Its modules import the library inside their functions, so that help is instant."""

import atexit
import gc
import sys
from io import TextIOWrapper
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pathe.cli.console import reporting
from pathe.cli.embed import embed
from pathe.cli.evaluate import evaluate
from pathe.cli.predict import predict
from pathe.cli.profile import profile
from pathe.cli.score import score
from pathe.cli.split import split
from pathe.cli.train import train


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with reporting():
            return super().invoke(ctx)


class _App(typer.Typer):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # torch and numba make a million objects that live to the end, which the collector would search again and again.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        if isinstance(sys.stdout, TextIOWrapper):  # a Windows code page lacks the arrows, and many labels' letters
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().__call__(*args, **kwargs)


app = _App(
    name="pathe",
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"pathe {version('pathe')}")
        raise typer.Exit


@app.callback()
def _pathe(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find the missing facts of a knowledge graph, with no parameter per entity."""


for _command in train, evaluate, predict, score, embed, split, profile:
    app.command()(_command)
