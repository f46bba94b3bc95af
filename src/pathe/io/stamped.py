"""Parquet tables that were derived from a graph, and are refused for any other."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pathe.errors import PatheError
from pathe.graph.graph import Graph


def _stamp(graph: Graph, content: str) -> str:
    # Entities without triples are left out, so a table of the training graph serves the context graph too.
    return f"{content}:{graph.num_relations}:{hashlib.sha256(graph.triples.astype('<i4').tobytes()).hexdigest()}"


def write_stamped(
    graph: Graph, path: str | os.PathLike[str], content: str, columns: dict[str, Any], settings: dict[str, int]
) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    metadata = {"pathe.stamp": _stamp(graph, content), "pathe.settings": json.dumps(settings)}
    pq.write_table(pa.table(columns, metadata=metadata), path, compression="zstd")


def read_stamped(graph: Graph, path: str | os.PathLike[str], content: str) -> tuple[pa.Table, dict[str, int]]:
    """The table and its settings."""
    try:
        table = pq.ParquetFile(path).read()
    except (OSError, pa.ArrowException) as error:
        raise PatheError(f"cannot read the {content} in {path}: {error}") from None
    metadata = table.schema.metadata or {}
    if metadata.get(b"pathe.stamp") != _stamp(graph, content).encode():
        raise PatheError(f"{path} does not hold the {content} of this graph; write it again from the present triples")
    return table, json.loads(metadata[b"pathe.settings"])
