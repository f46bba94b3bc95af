"""Probes of the stages that hold no trained model: loading, and the study of graphs and ranks."""

import json
import os
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl
from stage import graph_folder, model_folder, ranks_file

from probes.graphs import digest, labelled, lowered, made_up, splits, write_described, write_graphs, write_params

LARGE_STUDY = {
    "pathe.analysis.structure.clustering.SAMPLED_ABOVE": 100,
    "pathe.analysis.structure.clustering.SAMPLE": 50,
}


def loading() -> dict[str, Any]:
    """A folder of splits with an inference graph, as a benchmark is, and one file that is split by a seed.

    `tables` has what the benchmarks' runs do not need: a description, and a benchmark's text.
    """
    from load import load

    for folder, tables in {"given": splits(0), "given/inference": splits(1, prefix="0")}.items():
        Path(folder).mkdir()
        for name, table in tables.items():
            repeated = pl.concat([table, table[:2], tables["train"][:1]])
            repeated.write_csv(f"{folder}/{name}.txt", separator="\t", include_header=False)
    labelled(made_up(150, 600, 2)).write_csv("facts.csv")
    write_params(graphs={"file": {"split_seed": 1}, "text": {"names": ["wn18rr"]}})
    load("folder", Path("given"))
    load("file", Path("facts.csv"))
    load("described", write_described())
    Path("wn18rr").mkdir()
    Path("wn18rr/entity2text.txt").write_text('e1\tfirst, a "gloss", with commas\ne2\tsecond\n', encoding="utf-8")
    with patch.dict(os.environ, PATHE_DATASETS="."):
        load("text", Path("facts.csv"))
    return {"loading": _digests("file", "folder"), "tables": _digests("described", "text")}


def _digests(*graphs: str) -> dict[str, str]:
    files = sorted(file for graph in graphs for file in graph_folder(graph).rglob("*.*"))
    return {file.relative_to(graph_folder("")).as_posix(): digest(file) for file in files}


def study() -> dict[str, Any]:
    write_graphs()
    return {"structure": _structure(), "queries": _queries(), "describe": _describe(), "seeds": _seeds()}


def _read(name: str) -> Any:
    return json.loads(Path("metrics", f"{name}.json").read_bytes())


def _structure() -> dict[str, Any]:
    from structure import structure

    with lowered(LARGE_STUDY) as limits:
        structure("inductive")
    relations = pl.read_csv("metrics/structure/inductive_relations.csv")
    return {"limits": limits, **_read("structure/inductive"), "relations": relations.to_dict(as_series=False)}


def _queries() -> dict[str, Any]:
    from queries import queries

    from pathe.analysis.covariates import query_table
    from pathe.io.storage import read_dataset
    from pathe.report.results import MODELS, run_name

    rng, keys = np.random.default_rng(0), query_table(read_dataset(graph_folder("plain"))).select("query", "side")
    ranks_file("").parent.mkdir(parents=True)
    for model in MODELS:
        ranks = rng.integers(1, 20, len(keys)).astype(float)
        keys.with_columns(rank=ranks, rank_seen=ranks).write_parquet(ranks_file(run_name(model, "plain")))
    queries("plain", list(MODELS))
    found = _read("queries/plain")
    # Every model goes through the same analyses, so one stands for all.
    return {key: _leaves(value) for key, value in (found.pop("models")["pathe"] | found).items()}


def _leaves(value: Any) -> list[Any]:
    if not isinstance(value, dict | list):
        return [value]
    return [leaf for part in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(part)]


def _describe() -> dict[str, Any]:
    import torch
    from describe import describe

    from pathe.models.checkpoint import Trained
    from pathe.models.pathe import PathE
    from pathe.models.pathe.config import PathEConfig

    model = PathE(PathEConfig(), ("r",))
    positions = model.network.encoder.positions
    positions.data = torch.tensor(np.random.default_rng(0).random(positions.shape), dtype=torch.float32)
    Trained(model=model).save(model_folder("untrained"))
    describe("untrained")
    found = _read("models/untrained")
    return {"keys": list(found), "tensors": sum(found["tensors"].values()), "positions": found["positions"]}


def _seeds() -> dict[str, Any]:
    """Popularity ignores the seed, so a last entry has the spread of values that differ."""
    from seeds import seeds, spread
    from train_and_rank import train_and_rank

    write_params(runs={}, seeds={"repeated": [0, 1]})
    train_and_rank("repeated", "plain", "popularity")
    seeds("repeated", "plain")
    table = Path("metrics/seeds/repeated.md").read_text(encoding="utf-8")
    return {"values": _leaves(_read("seeds/repeated")), "table": table, "spread": spread([0.1, 0.2, 0.6])}
