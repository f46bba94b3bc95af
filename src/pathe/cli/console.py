"""What every command writes: results to standard output, and messages and mistakes to standard error."""

import io
import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any

import typer

from pathe.errors import PatheError, in_command

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that a label cannot command the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(label: str) -> str:
    return printable(label).replace("\n", "\\n")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def _say(message: str) -> None:
    # A progress bar replaces sys.stderr while it runs, so the stream is looked up each time.
    print(printable(message), file=sys.stderr)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's messages, and end a user's mistake with one message and exit status 2."""
    logger, handler = logging.getLogger("pathe"), _Messages()
    level, caller = logger.level, in_command.set(True)
    logger.addHandler(handler)
    # Of the processes that torchrun starts, only the first speaks.
    silent = "TORCHELASTIC_RUN_ID" in os.environ and os.environ.get("RANK") != "0"
    logger.setLevel(logging.ERROR if silent else logging.INFO)
    try:
        with redirect_stdout(io.StringIO()) if silent else nullcontext():
            yield
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(141) from None
    except (PatheError, OSError) as error:
        _say(f"error: {error}")
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        raise typer.Exit(130) from None
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        in_command.reset(caller)
