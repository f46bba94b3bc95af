"""Where a benchmark's files are: under PATHE_DATASETS, inside PyKEEN's package, or in PyKEEN's cache.

A missing file is fetched from PyKEEN's address to PyKEEN's place for it, so that both libraries share one copy. Its
dataset classes do not do the fetching: they wait for ever on a silent server, and skip GraIL's validation file.
"""

import importlib.util
import logging
import os
import shutil
import tarfile
import tempfile
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path
from typing import Any

from pathe.errors import PatheError
from pathe.io.writing import atomic

log = logging.getLogger(__name__)

TIMEOUT = 10.0
"""Seconds that a server may stay silent."""

BUNDLED = ("umls", "kinships", "nations")
_ARCHIVED = {"fb15k237": "FB15k237", "wn18rr": "WN18RR", "yago310": "YAGO310"}
_CODEX = {"codex_s": "small", "codex_m": "medium", "codex_l": "large"}
_GRAIL = {"fb15k237": "fb237", "wn18rr": "WN18RR"}
_INGRAM = ("ingram_nl_0", *(f"ingram_{graph}_{new}" for graph in ("nl", "fb", "wk") for new in (25, 50, 75, 100)))
NAMES = (*BUNDLED, *_ARCHIVED, *_CODEX, *(f"{name}_v{n}" for name in _GRAIL for n in range(1, 5)), *_INGRAM)
_FILES = ("train.txt", "valid.txt", "test.txt")


def benchmark_name(text: str) -> str | None:
    """The benchmark that `text` spells, as in FB15k-237 or CoDEx-M."""
    plain = str.maketrans("", "", "-_")
    return {name.translate(plain): name for name in NAMES}.get(text.lower().translate(plain))


def benchmark_folders(name: str) -> tuple[Path, Path | None]:
    """The folder of a benchmark's splits, and that of its inference graph if it is inductive."""
    inductive = name.partition("_v")[2] != ""
    root = os.environ.get("PATHE_DATASETS")
    if root and (folder := Path(root).expanduser() / name).is_dir():
        return folder, folder / "inference" if inductive else None
    if name in BUNDLED:
        # Importing PyKEEN takes seconds, and only its place is needed.
        package = importlib.util.find_spec("pykeen")
        if package is None or package.origin is None:
            raise PatheError(f"{name} comes with PyKEEN, which is not installed: pip install pykeen")
        return Path(package.origin).parent / "datasets" / name, None
    if root:
        raise PatheError(f"PATHE_DATASETS is {root}, which has no folder {name}; add it, or unset that to download it")
    try:
        if inductive:
            return _grail(name)
        return (_codex(name) if name in _CODEX else _archived(name)), None
    except (OSError, HTTPException, EOFError, KeyError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise PatheError(
            f"could not download {name} ({error}); to work offline, set PATHE_DATASETS to a folder that holds "
            f"{name}/train.txt, valid.txt and test.txt{', and the same under inference/' if inductive else ''}"
        ) from error


def _fetch(url: str, path: Path) -> None:
    if path.is_file():
        return
    log.info("downloading %s", url)
    path.parent.mkdir(parents=True, exist_ok=True)
    with urllib.request.urlopen(url, timeout=TIMEOUT) as response:
        if response.headers.get_content_type() == "text/html":
            raise OSError(f"{url} gave a web page")
        content = response.read()  # raises if the connection breaks early
    with atomic(path) as file:
        file.write(content)


def _fetch_splits(url: str, folder: Path) -> Path:
    for file in _FILES:
        _fetch(f"{url}/{file}", folder / file)
    return folder


def _codex(name: str) -> Path:
    from pykeen.constants import PYKEEN_DATASETS
    from pykeen.datasets.codex import BASE_URL

    return _fetch_splits(f"{BASE_URL.rstrip('/')}/{name.replace('_', '-')}", PYKEEN_DATASETS / f"codex{_CODEX[name]}")


def _grail(name: str) -> tuple[Path, Path]:
    from pykeen.constants import PYKEEN_DATASETS
    from pykeen.datasets.inductive.ilp_teru import BASE_URL

    graph, version = name.split("_")
    url, cache = f"{BASE_URL}/{_GRAIL[graph]}_{version}", PYKEEN_DATASETS / f"inductive{graph}" / version
    return _fetch_splits(url, cache / "training"), _fetch_splits(f"{url}_ind", cache / "inference")


def _archived(name: str) -> Path:
    import pykeen.datasets

    dataset = getattr(pykeen.datasets, _ARCHIVED[name])()  # lazy: it knows the address and the cache, and loads nothing
    folder = dataset.cache_root
    if all((folder / file).is_file() for file in _FILES):
        return folder
    archive = folder / dataset.url.rpartition("/")[2]
    _fetch(dataset.url, archive)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        try:
            options: dict[str, Any] = {} if archive.suffix == ".zip" else {"filter": "data"}
            shutil.unpack_archive(archive, scratch, **options)
            unpacked = {path.name: path for path in Path(scratch).rglob("*.txt")}
            for file in _FILES:
                unpacked[file].replace(folder / file)
        except Exception:
            archive.unlink()  # or the damaged copy would fail every later try
            raise
    return folder


def benchmark_text(name: str) -> Path:
    """The file of a benchmark's names and descriptions."""
    return next(benchmark_folders(name)[0].glob("entity2text.txt*"))
