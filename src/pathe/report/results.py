"""The pipeline's results and the quoted values, as tables and figures read them. A missing file is a run not made."""

import json
from collections.abc import Iterator
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from pathe.errors import PatheError
from pathe.report.table import NOT_RUN, UNDEFINED, Quoted

ARTICLE_GRAPHS = {"fb15k237": "FB15k-237", "wn18rr": "WN18RR", "codex_l": "CoDEx-L", "yago3_10": "YAGO3-10"}
OTHER_GRAPHS = {"codex_m": "CoDEx-M", "codex_s": "CoDEx-S", "umls": "UMLS", "kinships": "Kinships"}
GRAPHS = ARTICLE_GRAPHS | OTHER_GRAPHS
FAMILIES = {
    family: {f"{family}_v{version}": f"{GRAPHS[family]} v{version}" for version in range(1, 5)}
    for family in ("fb15k237", "wn18rr")
}
SPLITS = FAMILIES["fb15k237"] | FAMILIES["wn18rr"]
INGRAM = {
    f"ingram_{source}_{share}": f"{source.upper()}-{share}"
    for source in ("fb", "wk", "nl")
    for share in (0, 25, 50, 75, 100)
    if share or source == "nl"
}
RELATION_GRAPHS = {graph: GRAPHS[graph] for graph in ("fb15k237", "wn18rr")}
ABLATED_GRAPHS = {graph: GRAPHS[graph] for graph in ("fb15k237", "codex_l")}
MODELS = {"pathe": "PathE", "bridge": "bridge", "complex": "ComplEx", "popularity": "popularity"}
SCORES = {"mrr": "MRR", "hits1": "Hits@1", "hits3": "Hits@3", "hits5": "Hits@5", "hits10": "Hits@10"}
PATH_RUNS = {2: "_one_path", 4: "_paths4", 8: "", 16: "_paths16"}
"""Paths per triple, and what follows the graph in the name of that run."""
ABLATIONS = {
    "": "full model",
    "_no_aggregator": "no aggregator",
    "_one_path": "one path",
    "_no_positions": "no positions",
    "_hidden": "hidden targets, log counts",
}

Record = dict[str, Any] | None


def run_name(model: str, graph: str) -> str:
    return graph if model == "pathe" else f"{model}_{graph}"


def pretrained_run(graph: str) -> str:
    return f"pretrained/{graph}"


def pick(record: Record, *keys: str) -> Any:
    """A value inside a result, or the words for why there is none."""
    if record is None:
        return NOT_RUN
    value = reduce(getitem, keys, record)
    return UNDEFINED if value is None else value


def efficiency(run: Record) -> Any:
    """MRR under `seen` for each million parameters."""
    if run is None:
        return NOT_RUN
    return run["seen"]["mrr"] / run["parameters"] * 1e6 if run["parameters"] else UNDEFINED


class Results:
    def __init__(self, root: Path) -> None:
        """root: the folder that holds metrics/ and quoted.yaml."""
        self.root = root
        self._records: dict[str, Record] = {}

    def read(self, name: str) -> Record:
        """The file metrics/NAME.json; for a run's metrics, NAME is the run's."""
        if name not in self._records:
            path = self.root / "metrics" / f"{name}.json"
            self._records[name] = json.loads(path.read_bytes()) if path.is_file() else None
        return self._records[name]

    def ranks(self, run: str) -> pl.DataFrame | None:
        path = self.root / "metrics" / "ranks" / f"{run}.parquet"
        return pl.read_parquet(path, glob=False) if path.is_file() else None

    def scores(self, run: str) -> Record:
        """Every one of SCORES under `seen`, from the ranks, since a run's metrics have no Hits@5."""
        if (table := self.ranks(run)) is None:
            return None
        ranks = table["rank_seen"].drop_nulls().to_numpy()
        return {
            name: float((1 / ranks if name == "mrr" else ranks <= int(name.removeprefix("hits"))).mean())
            for name in SCORES
        }

    def study(self, graph: str, model: str) -> Record:
        """The query-level analyses of one model."""
        found = self.read(f"queries/{graph}")
        return found and found["models"].get(model)

    @property
    def correlations(self) -> dict[str, Any]:
        if (found := self.read("study/correlations")) is None:
            raise PatheError("metrics/study/correlations.json is missing; make it with dvc repro -s correlations")
        return found

    @cached_property
    def _sources(self) -> list[Any]:
        return yaml.load((self.root / "quoted.yaml").read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))

    def _quotations(self, keys: tuple[str | int, ...]) -> Iterator[tuple[Any, str]]:
        for block in self._sources:
            try:
                yield reduce(getitem, keys, block), block["source"]
            except KeyError:
                continue

    def quoted(self, *keys: str | int) -> Quoted | None:
        """The value at this place in quoted.yaml, from the first source that has one."""
        return next((Quoted(*found) for found in self._quotations(keys)), None)

    def quoted_names(self, *keys: str) -> list[str]:
        """The names that any source has under this place."""
        return list(dict.fromkeys(name for names, _ in self._quotations(keys) for name in names))
