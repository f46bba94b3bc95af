"""Compile kernels once for each installation, wherever numba finds room to keep them."""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

log = logging.getLogger(__name__)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` with these options, cached if any folder is writable."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            dispatcher = numba.njit(cache=True, **options)(function)
        except RuntimeError:  # numba's way to say that it can write nowhere
            _note_no_cache()
            return numba.njit(**options)(function)
        if not numba.config.DISABLE_JIT:
            _forget_stale_kernels(Path(dispatcher.stats.cache_path))
        return dispatcher

    return decorate


@cache
def _note_no_cache() -> None:
    log.warning("compiled code cannot be kept, so every start is slow; set NUMBA_CACHE_DIR to a writable folder")


@cache
def _sources_digest() -> bytes:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


@cache
def _forget_stale_kernels(folder: Path) -> None:
    """Empty a folder of numba's cache if the source of any kernel has changed.

    A compiled kernel holds the code of all that it calls, but numba checks it against its own file alone.
    """
    stamp = folder / "sources.sha256"
    if not (stamp.exists() and stamp.read_bytes() == _sources_digest()):
        for index in folder.glob("*.nbi"):
            index.unlink(missing_ok=True)
        stamp.write_bytes(_sources_digest())
