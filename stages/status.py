"""`dvc status` without what a clone lacks anyway: data and checkpoints that are not there, and the large runs."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from declared import LARGE, outputs, read_stages, target
from stage import launch

from pathe.errors import PatheError

_ABSENT = ("deleted", "not in cache")


def dvc(*arguments: str) -> str:
    done = subprocess.run([sys.executable, "-m", "dvc", *arguments], capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise PatheError(f"dvc {arguments[0]} failed: {done.stderr.strip()}")
    return done.stdout


def _reasons(changes: list[Any]) -> list[str]:
    reasons = []
    for change in changes:
        if isinstance(change, str):
            reasons.append(change)
            continue
        for files in change.values():
            absent = {file for file, state in files.items() if state in _ABSENT}
            reasons += [file for file in files if not (file in absent and file.startswith(("data/", "models/")))]
    return reasons


def stale() -> dict[str, list[str]]:
    """Each stage that differs from its lock, with the files that do. A stage after it is not listed for that alone."""
    never_run = {
        target(LARGE, name)
        for name, stage in read_stages(LARGE).items()
        if not any(Path(path).exists() for path in outputs(stage))
    }
    found = {name: _reasons(changes) for name, changes in json.loads(dvc("status", "--json")).items()}
    return {name: reasons for name, reasons in found.items() if reasons and name not in never_run}


def status() -> None:
    """List the stale stages, one a line."""
    lines = [f"{name}: {', '.join(reasons)}" for name, reasons in stale().items()]
    print("\n".join(lines) or "No stage is stale.")


if __name__ == "__main__":
    launch(status)
