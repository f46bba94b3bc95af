import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pathe.kernels import cache

CALLER = "from .cache import compiled\nfrom .inner import inner\n@compiled()\ndef outer(): return inner()\n"
INNER = "from .cache import compiled\n@compiled()\ndef inner(): return {}\n"


@pytest.fixture
def package(tmp_path):
    """A package with our cache module, and a kernel that calls one of another file."""
    folder = tmp_path / "small"
    folder.mkdir()
    shutil.copy(cache.__file__, folder)
    (folder / "outer.py").write_text(CALLER)
    (folder / "inner.py").write_text(INNER.format(1))
    return folder


def call(package: Path, **variables):
    code = "from small.outer import outer; print(outer(), len(outer.stats.cache_hits))"
    env = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"} | variables
    return subprocess.run(
        [sys.executable, "-B", "-c", code], cwd=package.parent, env=env, capture_output=True, text=True
    )


def test_editing_a_kernel_recompiles_its_callers_in_any_cache_folder(package, tmp_path):
    elsewhere = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert [call(package, **elsewhere).stdout for _ in range(2)] == ["1 0\n", "1 1\n"]
    (package / "inner.py").write_text(INNER.format(2))
    assert call(package, **elsewhere).stdout == "2 0\n"


def test_kernels_run_where_nothing_can_be_written(package, tmp_path):
    # A file in each folder's place stops even root from writing there.
    (package / "__pycache__").touch()
    (tmp_path / "home").touch()
    done = call(package, HOME=str(tmp_path / "home"), XDG_CACHE_HOME=str(tmp_path / "home"))
    assert done.stdout == "1 0\n" and done.stderr.count("NUMBA_CACHE_DIR") == 1
