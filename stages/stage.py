"""What the stages share: their settings in params.yaml, and the places of their outputs."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer
import yaml
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pathe.cli.console import reporting
from pathe.errors import PatheError
from pathe.graph.dataset import Dataset
from pathe.io.storage import read_dataset

MAIN_RUN = "fb15k237"
"""The run whose settings are the top-level `model:` and `train:` blocks."""
METRICS = {"mrr": "MRR", "hits1": "Hits@1", "hits3": "Hits@3", "hits10": "Hits@10"}


def launch(command: Callable[..., None]) -> None:
    typer.run(reporting()(command))


def params() -> dict[str, Any]:
    return yaml.safe_load(Path("params.yaml").read_bytes())


def run_settings(run: str, blocks: dict[str, Any] | None = None) -> dict[str, Any]:
    """A popularity run has none. For any other, DVC refuses to start a stage whose keys are missing."""
    blocks = blocks or params()
    if run == MAIN_RUN:
        return {"model": blocks["model"], "train": blocks["train"]}
    return blocks["runs"].get(run) or {}


def graph_folder(graph: str) -> Path:
    return Path("data/graphs", graph)


def read_graph(graph: str, *, test: bool = True, text: bool = False) -> Dataset:
    """text: with its entity table, on which a stage must then depend."""
    dataset = read_dataset(graph_folder(graph), test=test)
    if text and dataset.train.table is None:
        raise PatheError(f"{graph} has no entity table; list one under graphs.{graph}.names, or in its description")
    if not text and dataset.train.table is not None:
        print(f"{graph} has an entity table, which this run leaves out; the pattern *train_text reads it")
        return _without_table(dataset)
    return dataset


def _without_table(dataset: Dataset) -> Dataset:
    inference = dataset.inference and _without_table(dataset.inference)
    return replace(dataset, train=replace(dataset.train, table=None), inference=inference)


def context_file(graph: str) -> Path:
    return Path("data/context", f"{graph}.parquet")


def walks_file(run: str) -> Path:
    return Path("data/walks", f"{run}.parquet")


def model_folder(run: str) -> Path:
    return Path("models", run)


def metrics_file(run: str) -> Path:
    return Path("metrics", f"{run}.json")


def ranks_file(run: str) -> Path:
    return Path("metrics/ranks", f"{run}.parquet")


def curve_file(run: str) -> Path:
    return Path("plots/curves", f"{run}.json")


def print_rows(rows: list[list[str]]) -> None:
    """A header and its rows: the first column to the left, and the others to the right."""
    header, *body = ([Text(cell) for cell in row] for row in rows)
    columns = (Column(name, justify="right" if number else "left") for number, name in enumerate(header))
    table = Table(*columns, box=None, pad_edge=False)
    for row in body:
        table.add_row(*row)
    # Wide enough for any table, since rich would cut figures short to fit a terminal.
    Console(width=10_000).print(table)


def write_json(value: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2, allow_nan=False) + "\n", encoding="utf-8")
