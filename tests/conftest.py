import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference files in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def datasets():
    folder = Path(os.environ.get("PATHE_DATASETS") or SHARED / "datasets")
    if not folder.is_dir():
        pytest.skip("needs the benchmarks: set PATHE_DATASETS")
    return folder


@pytest.fixture(scope="session")
def run():
    """Call the command in this process: run("train", path, "--out", folder) has exit_code, stdout and stderr."""
    from typer.testing import CliRunner

    from pathe.cli.app import app

    return lambda *arguments: CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
