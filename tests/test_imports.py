import ast
import subprocess
import sys
from pathlib import Path

import pathe

ORDER = ["kernels", "graph", "io", "models", "evaluation", "training", "prediction", "analysis", "report", "api", "cli"]


def layer(module):
    """A module's place in the order. The small modules beside the folders come before all of them."""
    name = [*module.split("."), ""][1]
    return ORDER.index(name) if name in ORDER else -1


def test_imports_run_one_way():
    root = Path(pathe.__file__).parent
    backwards = []
    for file in set(root.rglob("*.py")) - {root / "__init__.py", root / "__main__.py"}:
        own = ".".join(file.relative_to(root.parent).with_suffix("").parts)
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = (prefix + alias.name for alias in node.names)
                backwards += [(own, name) for name in names if name.startswith("pathe.") and layer(name) > layer(own)]
    assert not backwards


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pathe", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded and "evaluate" in done.stdout
    assert not loaded & {"numba", "numpy", "polars", "pyarrow", "pykeen", "rich", "scipy", "torch"}


def test_every_exported_name_is_callable():
    assert all(callable(getattr(pathe, name)) for name in pathe.__all__)
