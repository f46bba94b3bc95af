"""Which file of a folder is which split."""

import re
from pathlib import Path

from pathe.errors import PatheError

SPLITS = {"train": "train|training", "valid": "valid|validation|val|dev", "test": "test|testing"}
_ENDING = r"(\.(tsv|csv|txt|tab|parquet|pq|nt|ttl))?(\.gz)?"


def _files(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith((".", "~$")))
    except OSError as error:
        raise PatheError(f"{folder}: cannot be read: {error.strerror}") from error


def _matches(folder: Path, split: str) -> list[Path]:
    """The files with the split's plain name, or else those with more words, such as my-graph_train.csv."""
    plain, wordy = (
        [path for path in _files(folder) if re.fullmatch(pattern + _ENDING, path.name, re.IGNORECASE)]
        for pattern in (f"({SPLITS[split]})", rf"(.+[-_. ])?({SPLITS[split]})([-_. ](triples|set|data))?")
    )
    return plain or wordy


def has_training_file(folder: Path) -> bool:
    return folder.is_dir() and bool(_matches(folder, "train"))


def split_files(folder: Path) -> dict[str, Path]:
    """The training file and whichever of the other two there are, by split."""
    found = {split: matches for split in SPLITS if (matches := _matches(folder, split))}
    if "train" not in found:
        held = ", ".join(path.name for path in _files(folder)[:5]) or "no file"
        raise PatheError(
            f"{folder}: no training file such as train.tsv (it holds {held}); "
            "give a folder with train, valid and test files, or one file of triples"
        )
    for split, matches in found.items():
        if len(matches) > 1:
            raise PatheError(f"{folder}: both {matches[0].name} and {matches[1].name} could be {split}; keep one")
    return {split: matches[0] for split, matches in found.items()}
