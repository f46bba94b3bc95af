"""The optional sentence encoder, and the cache of its vectors."""

import hashlib
import logging
import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from pathe.errors import PatheError
from pathe.progress import progress_bar

log = logging.getLogger(__name__)

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MOST_TOKENS = 128
_CHUNK = 512
"""Texts encoded between two writes to the cache, so that an interrupted run loses little."""


@dataclass(frozen=True)
class SentenceEncoder:
    """A Sentence Transformers model. It is loaded only if some text is not in the cache."""

    name: str = DEFAULT_ENCODER
    """A folder, or a name on the model hub."""

    @staticmethod
    def named(name: str) -> "SentenceEncoder":
        """The word `default` stands for all-MiniLM-L6-v2."""
        return SentenceEncoder(DEFAULT_ENCODER if name == "default" else name)

    def __call__(self, texts: list[str]) -> np.ndarray:
        """float16 [texts, width]: a unit vector for each text."""
        return _encode(self.name, texts)


def _encode(encoder: str, texts: list[str]) -> np.ndarray:
    if not find_spec("sentence_transformers"):
        raise PatheError(f"the sentence encoder {encoder} needs the extra `text`: pip install '.[text]' in a clone")
    from huggingface_hub import cached_assets_path

    file = cached_assets_path("pathe", "vectors") / f"{_version(encoder)}.sqlite"
    keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
    with closing(sqlite3.connect(file, timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

        def stored(key: bytes) -> tuple[bytes] | None:
            return cache.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()

        if missing := {text: key for text, key in zip(texts, keys, strict=True) if not stored(key)}:
            log.info(f"encoding {len(missing):,} texts with {encoder}; their vectors are kept in {file}")
            _fill(cache, _load(encoder), missing)
        vectors = b"".join(row[0] for row in map(stored, keys) if row)
    return np.frombuffer(vectors, np.float16).reshape(len(texts), -1)


def _fill(cache: sqlite3.Connection, model: Any, keys: dict[str, bytes]) -> None:
    texts = sorted(keys, key=len)  # a batch is padded to its longest text
    total, done = sum(map(len, texts)), 0
    with progress_bar("encoding") as update:
        for start in range(0, len(texts), _CHUNK):
            chunk = texts[start : start + _CHUNK]
            vectors = model.encode(chunk, normalize_embeddings=True, show_progress_bar=False).astype(np.float16)
            rows = [(keys[text], vector.tobytes()) for text, vector in zip(chunk, vectors, strict=True)]
            with cache:
                cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            done += sum(map(len, chunk))
            update(done / total, f"{start + len(chunk):,} texts")


def _version(encoder: str) -> str:
    """A name that changes with the encoder's weights: its commit on the hub, or a digest of its folder's listing."""
    from huggingface_hub import hf_hub_download

    if (folder := Path(encoder).expanduser()).is_dir():
        files = sorted(file for file in folder.resolve().rglob("*") if file.is_file())
        listing = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return hashlib.sha1(repr(listing).encode()).hexdigest()
    try:
        return Path(hf_hub_download(encoder, "config.json")).parent.name
    except (OSError, ValueError) as error:
        raise _unusable(encoder, error) from error


def _load(encoder: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        model = SentenceTransformer(os.path.expanduser(encoder), device="cpu")
    except (OSError, ValueError) as error:
        raise _unusable(encoder, error) from error
    model.max_seq_length = min(model.max_seq_length or MOST_TOKENS, MOST_TOKENS)
    return model


def _unusable(encoder: str, error: Exception) -> PatheError:
    reason = str(error).strip().partition("\n")[0]
    return PatheError(
        f"cannot load the sentence encoder {encoder!r}: {reason}. Give the folder of a Sentence Transformers model, or "
        f"its full name on the model hub, such as {DEFAULT_ENCODER}"
    )
