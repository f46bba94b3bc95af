"""`python -m pathe` is the `pathe` command."""

from pathe.cli.app import app

app(prog_name="pathe")
