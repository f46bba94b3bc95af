"""The `pathe` command. Its modules import the library inside their functions, so that help is instant."""

from importlib import import_module
from importlib.util import find_spec
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pathe.cli.console import reporting

COMMANDS = ("train", "evaluate", "predict", "score", "embed", "split")
"""Each is the function of that name in the module of that name."""


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with reporting():
            return super().invoke(ctx)


app = typer.Typer(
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


for _name in COMMANDS:
    if find_spec(f"pathe.cli.{_name}"):
        app.command(_name)(getattr(import_module(f"pathe.cli.{_name}"), _name))
