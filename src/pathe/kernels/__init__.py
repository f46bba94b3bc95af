"""Compiled loops and their autograd wrappers: arrays in, arrays out."""

import hashlib
from contextlib import suppress
from pathlib import Path


def forget_stale_kernels(root: Path) -> None:
    """Empty numba's cache under `root` if any source there has changed.

    A compiled kernel holds the code of all that it calls, but numba checks it against its own file alone.
    """
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(root.rglob("*.py")))).digest()
    stamp = root / "__pycache__" / "sources.sha256"
    if not (stamp.exists() and stamp.read_bytes() == digest):
        for index in root.rglob("*.nbi"):
            index.unlink(missing_ok=True)
        stamp.parent.mkdir(exist_ok=True)
        stamp.write_bytes(digest)


with suppress(OSError):  # nobody edits an installation that is read-only
    forget_stale_kernels(Path(__file__).parent)
