"""Probes of pretraining, and of ranking with a model like the shipped one, but with random weights."""

import json
from dataclasses import asdict, replace
from typing import Any
from unittest.mock import patch

import torch
from pretrain import pretrain
from rank_pretrained import rank_pretrained
from stage import graph_folder, metrics_file, model_folder

from pathe.io.storage import read_dataset
from pathe.models.bridge import Bridge
from pathe.models.checkpoint import Trained, load_model
from pathe.report.results import pretrained_run
from pathe.training.pretraining import PretrainConfig
from probes.graphs import labelled, lowered, made_up, write_graphs, write_params
from probes.models import BRIDGE_LIMITS, NARROW, answer_scores, shake, summarised

BRIEF = {"steps": 2, "episodes_per_step": 6, "batch_size": 2, "generated_share": 0.5, "calibration_episodes": 1}


def pretrained() -> dict[str, Any]:
    write_graphs()
    training = _training()
    return {"pretrained_training": training, "pretrained_ranking": _ranking(load_model(model_folder("pretrained")))}


def _training() -> dict[str, Any]:
    """The source is larger than any episode, which is then a part of it."""
    triples = made_up(8000, 12_000, 0)
    graph_folder("source").mkdir()
    for name, part in {"train": triples[1:], "valid": triples[:1]}.items():
        labelled(part).write_parquet(graph_folder("source") / f"{name}.parquet")
    write_params(pretrain=BRIEF)
    episodes, losses, loss = [], [], Bridge.loss

    def noted(model: Bridge, graph: Any, *arguments: Any) -> torch.Tensor:
        value = loss(model, graph, *arguments)
        episodes.append(len(graph.triples))
        losses.append(value.item())
        return value

    with patch.object(Bridge, "loss", noted):
        pretrain(["source"])
    return {"defaults": asdict(PretrainConfig()), "episodes": episodes, "losses": losses}


def _ranking(like: Trained) -> dict[str, Any]:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = Bridge(like.model.config, ())
    shake(model)
    trained, found = Trained(model=model.eval()), {}
    for graph in "plain", "inductive":
        with patch("rank_pretrained.load_model", return_value=trained):
            rank_pretrained(graph)
        found[graph] = summarised(json.loads(metrics_file(pretrained_run(graph)).read_bytes()))
    found["scores"] = answer_scores(trained, read_dataset(graph_folder("plain")))
    model.config = replace(model.config, **NARROW)
    with lowered(BRIDGE_LIMITS) as limits:
        return found | {"limits": limits, "large": answer_scores(trained, read_dataset(graph_folder("plain")))}
