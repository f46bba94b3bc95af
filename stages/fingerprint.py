"""Record what the code does on small seeded graphs. Runs depend on these records, and not on the source."""

import contextlib
import json
import logging
import math
import os
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

from stage import launch

from pathe.config import check_choice

FOLDER = Path("stages/fingerprints")
PROBES = {
    "loading": "data",
    "study": "data",
    "pathe": "models",
    "bridge": "models",
    "complex": "models",
    "popularity": "models",
    "pretrained": "pretrained",
    "text": "text",
}
"""Each probe, which is a function, and its module in probes/."""
TOLERANCE = 2e-4
"""For the rounding of other processors and thread counts: relative, and absolute below 1."""
RANK_TOLERANCE = 0.01
"""For a trained model's MRR, which jumps when rounding turns a near tie."""

Fingerprint = dict[str, Any]


def take(probe: str) -> dict[str, Fingerprint]:
    """The probe's fingerprints by name, from the real stages at work in an empty folder."""
    function = getattr(import_module(f"probes.{PROBES[probe]}"), probe)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), patch.dict(os.environ, PATHE_LOG=""):
        logging.disable()
        try:
            return {name: dict(_flat(values)) for name, values in function().items()}
        finally:
            logging.disable(logging.NOTSET)


def _flat(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.7g}"))


def differences(recorded: Fingerprint, found: Fingerprint) -> list[str]:
    """A line for each value that differs by more than rounding."""
    lines = []
    for key in recorded | found:
        before, now = recorded.get(key, "absent"), found.get(key, "absent")
        if not _agree(before, now, RANK_TOLERANCE if key.endswith("model_mrr") else TOLERANCE):
            lines.append(f"{key} was {before}, and is {now}")
    return lines


def _agree(before: Any, now: Any, tolerance: float) -> bool:
    if isinstance(before, float) and isinstance(now, float):
        return math.isclose(before, now, rel_tol=tolerance, abs_tol=tolerance)
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        return all(_agree(*pair, tolerance) for pair in zip(before, now, strict=True))
    return before == now


def recorded(name: str) -> Fingerprint:
    path = FOLDER / f"{name}.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}


def fingerprint(probe: str) -> None:
    """Take a probe's fingerprints, and rewrite those that have changed."""
    check_choice("the probe", probe, list(PROBES))
    for name, found in take(probe).items():
        if changes := differences(recorded(name), found):
            print(
                f"{name}: {len(changes)} of {len(found)} values changed, so what depends on it is stale. {changes[0]}"
            )
            lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in found.items())
            (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
        else:
            print(f"{name}: as recorded")


if __name__ == "__main__":
    launch(fingerprint)
