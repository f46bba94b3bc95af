"""Which file of a folder is which split."""

import re
from pathlib import Path

from pathe.errors import PatheError

SPLITS = {"train": "train|training", "valid": "valid|validation|val|dev", "test": "test|testing"}
_ENDING = r"(\.(tsv|csv|txt|tab|parquet|pq|nt|ttl))?(\.gz)?"


def split_files(folder: Path) -> dict[str, Path]:
    """The training file and whichever of the other two there are, by split."""
    try:
        files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith((".", "~$")))
    except OSError as error:
        raise PatheError(f"{folder}: cannot be read: {error.strerror}") from error
    found = {}
    for split, names in SPLITS.items():
        # A plain name wins over one with more words, such as CoDEx's test_negatives.txt.
        for pattern in f"({names})", rf"(.+[-_. ])?({names})([-_. ](triples|set|data))?":
            matches = [path for path in files if re.fullmatch(pattern + _ENDING, path.name, re.IGNORECASE)]
            if len(matches) > 1:
                raise PatheError(f"{folder}: both {matches[0].name} and {matches[1].name} could be {split}; keep one")
            if matches:
                found[split] = matches[0]
                break
    if "train" not in found:
        held = ", ".join(path.name for path in files[:5]) or "no file"
        raise PatheError(
            f"{folder}: no training file such as train.tsv (it holds {held}); "
            "give a folder with train, valid and test files, or one file of triples"
        )
    return found
