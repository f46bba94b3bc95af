"""Rewrite the modules in the stages' `deps` from what their scripts import: `make deps`.

Every other entry of a list is kept, and so is the rest of the file.
"""

import ast
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[1]
PIPELINES = ("dvc.yaml", "stages/support/dvc.yaml", "stages/large/dvc.yaml")
WIDTH = 120

BYSTANDERS = re.compile(
    r"src/pathe/(errors|progress|devices|cli/console|graph/limits|training/(clock|resume|trackers)|(\w+/)?__init__)\.py"
)
"""Imported, but with no say in a result: messages, logs, refusals, the table of models, unused ways to stop a run."""
LOADING_ONLY = {"src/pathe/graph/splitting.py", "src/pathe/io/writing.py"}
"""Later stages read the splits that loading made."""
TAKE_A_MODEL = {"stages/train.py", "stages/evaluate.py", "stages/train_and_rank.py"}
"""These import the model that their last argument names."""
STORED = "stages/stored.py"
"""Imported for PathE alone."""

_LIST = re.compile(r"^  (?P<name>\w+):[^\n]*\n(?:    [^\n]*\n)*? +deps: \[\n(?P<items>(?: +[^]\s][^\n]*\n)*)", re.M)


def read_stages(text: str) -> dict[str, dict[str, Any]]:
    """The stages of a pipeline with their variables filled in, named as DVC names them."""
    stages = {}
    for name, stage in yaml.safe_load(text)["stages"].items():
        if each := stage.get("foreach"):
            pairs = each.items() if isinstance(each, dict) else zip(each, each, strict=True)
            stages |= {f"{name}@{key}": _filled(stage["do"], {"key": key, "item": item}) for key, item in pairs}
        else:
            stages[name] = _filled(stage, stage.get("vars", [{}])[0])
    return stages


def _filled(stage: dict[str, Any], values: dict[str, str]) -> dict[str, Any]:
    return json.loads(re.sub(r"\$\{(\w+)\}", lambda found: values[found[1]], json.dumps(stage)))


def _module_file(module: str) -> str | None:
    stem = module.replace(".", "/")
    places = (f"src/{stem}.py", f"src/{stem}/__init__.py", f"stages/{stem}.py")
    return next((place for place in places if (ROOT / place).is_file()), None)


@cache
def _imports(file: str) -> set[str]:
    found = set()
    for node in ast.walk(ast.parse((ROOT / file).read_bytes())):
        if isinstance(node, ast.Import):
            found |= {_module_file(alias.name) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found |= {_module_file(f"{node.module}.{name.name}") or _module_file(node.module) for name in node.names}
    return found - {None, STORED}


def needed_code(command: str) -> set[str]:
    """The files whose code decides the result of a stage's command."""
    _, _, script, *arguments = command.split()
    waiting, found = [script], set()
    if script in TAKE_A_MODEL:
        waiting += [_module_file(f"pathe.models.{arguments[-1]}"), arguments[-1] == "pathe" and STORED]
    while waiting:
        file = waiting.pop()
        if file and file not in found and not BYSTANDERS.fullmatch(file):
            found.add(file)
            waiting += _imports(file)
    return found if script == "stages/load.py" else found - LOADING_ONLY


@cache
def modules(dep: str) -> set[str]:
    """The Python files that an entry of `deps` stands for."""
    if not dep.startswith(("src/", "stages/")):
        return set()
    if Path(dep).suffix:
        return {dep} if dep.endswith(".py") else set()
    return {file.relative_to(ROOT).as_posix() for file in (ROOT / dep).rglob("*.py")}


def _entries(files: set[str]) -> list[str]:
    """A package within one of the library's folders stands for its modules, if they are all needed."""
    entries = set()
    for file in files:
        package = "/".join(file.split("/")[:4])
        whole = all(module in files or module.endswith("__init__.py") for module in modules(package))
        entries.add(package if whole else file)
    return sorted(entries, key=lambda entry: (entry.startswith("src/"), entry))


def _lines(items: list[str], indent: str) -> Iterator[str]:
    line = indent
    for item in items:
        if len(line) + len(item) >= WIDTH:
            yield line.rstrip() + "\n"
            line = indent
        line += f"{item}, "
    yield line.rstrip() + "\n"


def rewritten(text: str) -> str:
    """The pipeline with exact modules in each list that opens with `deps: [` and closes on a line of its own."""
    commands = {name.partition("@")[0]: stage["cmd"] for name, stage in read_stages(text).items()}

    def replace(found: re.Match[str]) -> str:
        head = found[0].removesuffix(found["items"])
        indent = head.splitlines()[-1].removesuffix("deps: [") + "  "
        items = re.findall(r'"[^"]*"|[^\s,][^,\n]*', found["items"])
        kept = [item for item in items if not modules(item) and not re.fullmatch(r"src/[\w/]+", item)]
        return head + "".join(_lines(kept + _entries(needed_code(commands[found["name"]])), indent))

    return _LIST.sub(replace, text)


if __name__ == "__main__":
    for pipeline in PIPELINES:
        before = (ROOT / pipeline).read_text(encoding="utf-8")
        if (after := rewritten(before)) != before:
            (ROOT / pipeline).write_text(after, encoding="utf-8")
            print(f"rewrote {pipeline}")
