"""What the dvc.yaml files declare."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

MAIN, FINGERPRINTS, SUPPORT, LARGE = PIPELINES = (
    "dvc.yaml",
    "stages/fingerprints/dvc.yaml",
    "stages/support/dvc.yaml",
    "stages/large/dvc.yaml",
)

Stage = dict[str, Any]


def read_stages(pipeline: str | Path) -> dict[str, Stage]:
    """The stages of a dvc.yaml with their variables filled in, named as DVC names them within that file."""
    stages = {}
    for name, stage in yaml.safe_load(Path(pipeline).read_bytes())["stages"].items():
        if each := stage.get("foreach"):
            pairs = each.items() if isinstance(each, dict) else zip(each, each, strict=True)
            stages |= {f"{name}@{key}": _filled(stage["do"], {"key": key, "item": item}) for key, item in pairs}
        else:
            stages[name] = _filled(stage, stage.get("vars", [{}])[0])
    return stages


def _filled(value: Any, variables: dict[str, Any]) -> Any:
    def fill(found: re.Match[str]) -> str:
        return json.dumps(str(variables.get(found[1], found[0])))[1:-1]

    return json.loads(re.sub(r"\$\{(\w+)\}", fill, json.dumps(value)))


def target(pipeline: str, name: str) -> str:
    """A stage's name on DVC's command line."""
    return name if pipeline == MAIN else f"{pipeline}:{name}"


def outputs(stage: Stage) -> dict[str, dict[str, Any]]:
    """Each path that a stage writes, with its options."""
    found = {}
    for section in "outs", "metrics", "plots":
        for entry in stage.get(section, []):
            found |= entry if isinstance(entry, dict) else {entry: {}}
    return found
