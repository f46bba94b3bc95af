"""Where training starts: from fresh weights, from the pretrained model, or from a model of the user's."""

import dataclasses
import logging
import os
from typing import Any

import numpy as np
import torch

from pathe.errors import PatheError, option
from pathe.evaluation.held_out import split_for
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph
from pathe.graph.source import Source
from pathe.graph.splitting import TRAIN
from pathe.models.checkpoint import PRETRAINED, Trained, load_model, shipped_folder
from pathe.models.ledger import Ledger
from pathe.models.protocol import Model
from pathe.models.sketch import Sketch
from pathe.training.settings import Settings

log = logging.getLogger(__name__)

SCRATCH = "scratch"
Start = Trained | str | os.PathLike[str]


def can_go_on(model_class: type[Model]) -> bool:
    """Whether a model of this class can be the start of another training."""
    return model_class.adapted is not Model.adapted


def named_start(start: Start, settings: Settings) -> Trained | None:
    """The model that the user named, or None for scratch. One that cannot take the settings is refused."""
    if start == SCRATCH:
        return None
    model_class = settings.model_class
    if not can_go_on(model_class):
        raise PatheError(f"a {model_class.name} model starts from fresh weights; leave out {option('start')}")
    trained = load_model(start, model=None if settings.built_in else model_class)
    if type(trained.model) is not model_class:
        raise PatheError(
            f"{option('start')} names a {trained.model.name} model, but a {model_class.name} model is to be trained; "
            f"name one of those, or use {option('start', SCRATCH)}"
        )
    if key := _contradiction(trained.model, settings):
        raise PatheError(
            f"model.{key} is {settings.given[key]}, but the weights of {option('start')} have "
            f"{getattr(trained.model.config, key)}; leave the setting out, or use {option('start', SCRATCH)}"
        )
    return trained


def default_start(settings: Settings, graph: Graph) -> Trained | None:
    """The shipped model, if the model's class advises it for the graph and no setting contradicts its weights."""
    if settings.model_class.default_start(settings.model, graph) != PRETRAINED:
        return None
    trained = load_model(shipped_folder())
    if type(trained.model) is not settings.model_class:
        return None
    if key := _contradiction(trained.model, settings):
        log.info(f"starting from scratch, since the pretrained weights have another model.{key}")
        return None
    log.info(f"starting from the pretrained model; {option('start', SCRATCH)} starts from fresh weights")
    return trained


def _contradiction(model: Model, settings: Settings) -> str | None:
    """The first setting that the user gave and that would change the model's task or the shape of a weight."""

    def shapes(config: Any) -> dict[str, torch.Size]:
        with torch.random.fork_rng(devices=[]):
            return {name: weight.shape for name, weight in type(model)(config, model.relations).state_dict().items()}

    changes = {key: value for key, value in settings.given.items() if value != getattr(model.config, key)}
    for key, value in changes.items():
        if key == "task" or shapes(dataclasses.replace(model.config, **{key: value})) != shapes(model.config):
            return key
    return None


def inherit(start: Trained, source: Source) -> Ledger:
    """All that the start has seen. If it kept only a sample, the source may be its graph, and then tells the rest."""
    ledger = start.seen()
    if start.ledger is None and start.sketch and start.fingerprint == source.fingerprint:
        dataset = split_for(start, source)
        if Sketch.of(dataset.train) == start.sketch:
            ledger = start.inherited | ledger_of(dataset, source)
    if "valid" not in source.held_out and any(sample.may_overlap(source.given) for sample in ledger.samples):
        raise PatheError(
            f"the model of {option('start')} keeps only a sample of its training triples, so a new split of "
            f"{source.name} could hold some out. First record them all: train on from it on its own graph, with "
            "train.steps set to 0. Or give a folder of splits"
        )
    return ledger


def ledger_of(dataset: Dataset, source: Source) -> Ledger:
    """The training triples, and the splits that were cut from the source. Those that were given need no record."""
    cut = {name: triples for name, triples in dataset.splits.items() if name not in source.held_out}
    return Ledger.of(dataset.context, **cut)


def unseen(valid: np.ndarray, graph: Graph, inherited: Ledger) -> np.ndarray:
    """bool [n]: the [n, 3] validation triples that no earlier training had. The others would flatter step 0."""
    if any(sample.recognises(graph, valid).any() for sample in inherited.samples):
        raise PatheError(
            f"the model of {option('start')} was trained on some of the validation triples; "
            f"give others, or use {option('start', PRETRAINED)}"
        )
    known = inherited.places(graph, valid) == TRAIN
    if known.any():
        log.warning(f"left out {known.sum():,} of {len(valid):,} validation triples that were trained on before")
    return ~known
