import os
from pathlib import Path

import numpy as np
import polars as pl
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


@pytest.fixture(scope="session")
def towns():
    """A frame of facts that a model can learn: a person works at a firm of their own town, and knows neighbours."""
    rng = np.random.default_rng(0)
    rows = {(f"firm{firm}", "based in", f"town{firm % 8}") for firm in range(16)}
    for person in range(96):
        rows.add((f"person{person}", "lives in", f"town{person % 8}"))
        rows.add((f"person{person}", "works at", f"firm{person % 16}"))
        rows.update((f"person{person}", "knows", f"person{8 * n + person % 8}") for n in rng.choice(12, 4))
    return pl.DataFrame(sorted(rows), ["head", "relation", "tail"], orient="row")


@pytest.fixture(scope="session")
def write_triples():
    def write(path, rows):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
        return path

    return write


@pytest.fixture
def towns_file(tmp_path, towns, write_triples):
    return write_triples(tmp_path / "towns.tsv", towns.rows())


@pytest.fixture
def towns_folder(tmp_path, towns, write_triples):
    """The same facts as train.tsv, valid.tsv and test.tsv. One held-out triple of each names a new entity."""
    rows = [towns.row(int(row)) for row in np.random.default_rng(1).permutation(len(towns))]
    write_triples(tmp_path / "towns" / "train.tsv", rows[120:])
    write_triples(tmp_path / "towns" / "valid.tsv", [*rows[:60], ("visitor", "lives in", "town0")])
    write_triples(tmp_path / "towns" / "test.tsv", [*rows[60:120], ("stranger", "lives in", "town1")])
    return tmp_path / "towns"
