"""From what a verb is given, files included, to a `Predictor`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from pathe.config import read_settings
from pathe.evaluation.adjusting import adjusted
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph
from pathe.graph.source import Source
from pathe.io.columns import Columns
from pathe.io.loading import load_graph, with_names
from pathe.models.checkpoint import Trained, load_model
from pathe.prediction.delivery import Out, check_out
from pathe.prediction.predictor import Predictor

ModelSource = Trained | str | os.PathLike[str]
Config = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True, eq=False, kw_only=True)
class _Opened:
    """A predictor, and all that it was made from but the triples."""

    predictor: Predictor
    trained: Trained
    config: object
    weights: list[Tensor]
    settings: dict[str, Any]
    table: EntityTable | None

    def serves(self, trained: Trained, settings: dict[str, Any], table: EntityTable | None) -> bool:
        if trained is not self.trained or trained.model.config != self.config or settings != self.settings:
            return False
        # Values are compared, since a write through `.data` leaves no other trace.
        weights = zip(trained.model.state_dict().values(), self.weights, strict=True)
        same_weights = all(now.device == then.device and torch.equal(now, then) for now, then in weights)
        return same_weights and not trained.model.training and _same_table(table, self.table)


_last: WeakKeyDictionary[Source | Graph, _Opened] = WeakKeyDictionary()
"""For each loaded graph that the caller still holds, so that repeated calls of a verb bind the model once."""


def open_predictor(
    model: ModelSource,
    graph: Any,
    columns: Columns,
    names: Any,
    config: Config = None,
    out: Out = None,
    beside: Sequence[Any] = (),
) -> Predictor:
    """out: where the results will go, which must be none of the files that the graph turns out to be read from.

    beside: the verb's other tables and its output, which may lie in the graph's folder without being part of it.
    """
    trained, settings = load_model(model), read_settings(config)
    is_loaded = isinstance(graph, Source | Graph)
    loaded = with_names(graph, names) if isinstance(graph, Graph) else load_graph(graph, columns, names, beside=beside)
    check_out(out, loaded, pages=True)
    table = (loaded if isinstance(loaded, Graph) else loaded.given).table
    if is_loaded and graph in _last and _last[graph].serves(trained, settings, table):
        trained.warn_if_unreliable()
        return _last[graph].predictor
    # A graph is copied, since a value that refers to its key would keep it alive.
    whole = replace(loaded) if isinstance(loaded, Graph) else loaded.whole()
    predictor = Predictor(adjusted(trained, settings, torch.device("cpu")) if settings else trained, whole)
    if is_loaded:
        _last[graph] = _Opened(
            predictor=predictor,
            trained=trained,
            config=trained.model.config,
            weights=[tensor.clone() for tensor in trained.model.state_dict().values()],
            settings=settings,
            table=table,
        )
    return predictor


def _same_table(one: EntityTable | None, other: EntityTable | None) -> bool:
    return one is other or (one is not None and other is not None and one.equals(other))
