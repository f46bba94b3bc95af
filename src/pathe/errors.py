"""The error that a user can mend, and the way to name an option in its message."""

from contextvars import ContextVar

in_command: ContextVar[bool] = ContextVar("in_command", default=False)
"""Whether the caller is the `pathe` command, and not a Python program."""
_FLAGS = {"start": "--from"}
"""Flags whose names Python does not allow as keywords."""


class PatheError(ValueError):
    """A mistake in the user's input. The message names the cause and the way out; commands exit 2 with it."""


def option(keyword: str, value: object = None) -> str:
    """An option as its caller would type it: `--max-minutes 5` in a command, and `max_minutes=5` in Python."""
    if not in_command.get():
        return f"`{keyword}`" if value is None else f"{keyword}={value!r}"
    flag = _FLAGS.get(keyword, "--" + keyword.replace("_", "-"))
    return flag if value is None or value is True else f"{flag} {value}"


def setting(key: str, value: object) -> str:
    """The same for a setting, such as train.steps."""
    return f"--set {key}={value}" if in_command.get() else f"config={{{key!r}: {value!r}}}"
