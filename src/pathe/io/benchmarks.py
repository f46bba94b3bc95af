"""Where a benchmark's files are: under PATHE_DATASETS, inside PyKEEN's package, or in PyKEEN's cache.

A missing file is fetched from a pinned commit to PyKEEN's place for it, so that both libraries share one copy.
"""

import hashlib
import importlib.util
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pathe.errors import PatheError

log = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
TIMEOUT = 10.0
"""Seconds that a server may stay silent."""
_CONVE = "TimDettmers/ConvE/f3c0eb286025410fa5b4c04696c918264163d0ca"
_CODEX = "tsafavi/codex/3132e426c2a6b643b70bad679905a3a6270be440/data/triples"
_GRAIL = "kkteru/grail/2a3dffa719518e7e6250e355a2fb37cd932de91e/data"
_INGRAM = "bdi-lab/InGram/f2554dd0c684bad71d3e01d534f2f7814cf28644/data"
_TEXTS = {"wn18rr": "yao8839836/kg-bert/0b8f625108efcb9b43603b6840f2548ff3d3c973/data/WN18RR/entity2text.txt"}

BUNDLED = ("umls", "kinships", "nations")
_ARCHIVES = {"fb15k237": "FB15k-237.tar.gz", "wn18rr": "WN18RR.tar.gz", "yago310": "YAGO3-10.tar.gz"}
_CODEX_SIZES = {"codex_s": "small", "codex_m": "medium", "codex_l": "large"}
_GRAIL_GRAPHS = {"fb15k237": "fb237", "wn18rr": "WN18RR"}
INDUCTIVE = tuple(f"{graph}_v{version}" for graph in _GRAIL_GRAPHS for version in range(1, 5))
INGRAM = ("ingram_nl_0", *(f"ingram_{graph}_{new}" for graph in ("nl", "fb", "wk") for new in (25, 50, 75, 100)))
NAMES = (*BUNDLED, *_ARCHIVES, *_CODEX_SIZES, *INDUCTIVE, *INGRAM)
_FILES = ("train.txt", "valid.txt", "test.txt")


def benchmark_name(text: str) -> str | None:
    """The benchmark that `text` spells, as in FB15k-237 or CoDEx-M."""
    plain = str.maketrans("", "", "-_")
    return {name.translate(plain): name for name in NAMES}.get(text.lower().translate(plain))


def benchmark_folders(name: str) -> tuple[Path, Path | None]:
    """The folder of a benchmark's splits, and that of its inference graph if it is inductive."""
    if folder := _local(name):
        return folder, folder / "inference" if name in INDUCTIVE else None
    if name in BUNDLED:
        # Importing PyKEEN takes seconds, and only its place is needed.
        package = importlib.util.find_spec("pykeen")
        if package is None or package.origin is None:
            raise PatheError(f"{name} comes with PyKEEN, which is not installed: pip install pykeen")
        return Path(package.origin).parent / "datasets" / name, None
    files = f"train.txt, valid.txt and test.txt{', and the same under inference/' if name in INDUCTIVE else ''}"
    with _downloading(name, files) as root:
        if name in _ARCHIVES:
            return _fetch_archive(name, root / name), None
        if name in _CODEX_SIZES:
            return _fetch_splits(name, f"{_CODEX}/{name.replace('_', '-')}", root / f"codex{_CODEX_SIZES[name]}"), None
        if name in INGRAM:
            address = f"{_INGRAM}/{name.removeprefix('ingram_').upper().replace('_', '-')}"
            return _fetch_splits(name, address, root / name, train="msg.txt"), None
        graph, version = name.split("_")
        address, folder = f"{_GRAIL}/{_GRAIL_GRAPHS[graph]}_{version}", root / f"inductive{graph}" / version
        training = _fetch_splits(name, address, folder / "training")
        return training, _fetch_splits(f"{name}/inference", f"{address}_ind", folder / "inference")


def benchmark_text(name: str) -> Path:
    """The file of a benchmark's names and descriptions."""
    if name not in _TEXTS:
        raise PatheError(f"{name} comes with no names; give a file. Those of {', '.join(_TEXTS)} are known")
    if folder := _local(name):
        for path in folder / "entity2text.txt", folder / "entity2text.txt.gz":
            if path.is_file():
                return path
        raise PatheError(f"{folder} has no entity2text.txt; add it, or unset PATHE_DATASETS to download it")
    with _downloading(name, "entity2text.txt") as root:
        return _fetch(f"{name}/entity2text.txt", _TEXTS[name], root / name / "entity2text.txt")


def _local(name: str) -> Path | None:
    root = os.environ.get("PATHE_DATASETS")
    if root and (folder := Path(root).expanduser() / name).is_dir():
        return folder
    if root and name not in BUNDLED:
        raise PatheError(f"PATHE_DATASETS is {root}, which has no folder {name}; add it, or unset that to download it")
    return None


@contextmanager
def _downloading(name: str, files: str) -> Iterator[Path]:
    from pykeen.constants import PYKEEN_DATASETS

    try:
        yield PYKEEN_DATASETS
    except (OSError, ValueError) as error:  # pooch refuses a wrong checksum with a ValueError
        raise PatheError(
            f"could not download {name} ({error}); to work offline, set PATHE_DATASETS to a folder that holds "
            f"{name}/{files}"
        ) from error


@cache
def checksums() -> dict[str, str]:
    """SHA-256 by file, or git's id of the file where only that is published."""
    return dict(line.split() for line in Path(__file__).with_name("checksums.txt").read_text("utf-8").splitlines())


def _is_intact(key: str, path: Path) -> bool:
    if not path.is_file():
        return False
    content = path.read_bytes()
    blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content))
    return checksums().get(key) in (None, f"sha256:{hashlib.sha256(content).hexdigest()}", f"git:{blob.hexdigest()}")


def _fetch(key: str, address: str, path: Path) -> Path:
    import pooch

    if not _is_intact(key, path):
        log.info(f"downloading {HOST}/{address}")
        path.unlink(missing_ok=True)
        pooch.get_logger().setLevel(logging.WARNING)
        known = checksums()[key] if checksums()[key].startswith("sha256:") else None
        downloader: Any = pooch.HTTPDownloader(timeout=TIMEOUT)
        pooch.retrieve(f"{HOST}/{address}", known, path.name, path.parent, downloader=downloader)
        if not _is_intact(key, path):
            path.unlink()
            raise ValueError(f"{address} does not have its checksum")
    return path


def _fetch_splits(key: str, address: str, folder: Path, train: str = "train.txt") -> Path:
    for file, published in zip(_FILES, (train, *_FILES[1:]), strict=True):
        _fetch(f"{key}/{file}", f"{address}/{published}", folder / file)
    return folder


def _fetch_archive(name: str, folder: Path) -> Path:
    import pooch

    if not all(_is_intact(f"{name}/{file}", folder / file) for file in _FILES):
        archive = _fetch(_ARCHIVES[name], f"{_CONVE}/{_ARCHIVES[name]}", folder / _ARCHIVES[name])
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            for path in map(Path, pooch.Untar(extract_dir=scratch)(str(archive), "download", None)):
                if path.name in _FILES:
                    path.replace(folder / path.name)
    return folder
