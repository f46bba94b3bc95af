"""Probes of each model: two steps of each variant that a run uses, and its ranking of the test split.

`<model>_training` holds what decides the weights, and `<model>_ranking` what follows from them.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl
import torch
from evaluate import evaluate
from stage import context_file, curve_file, graph_folder, metrics_file, model_folder, ranks_file, walks_file
from torch import Tensor
from train import train

from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.io.storage import read_dataset
from pathe.models import model_type
from pathe.models.checkpoint import Trained, load_model
from pathe.models.protocol import Model
from pathe.training.settings import derive_schedule
from pathe.training.trainer import configs
from pathe.training.validation import Validator
from probes.graphs import RELATIONS, digest, lowered, made_up, write_graphs, write_params
from probes.loop import loop

BRIEF = {"steps": 2, "batch_size": 16, "warmup_steps": 0, "validations": 1, "clip_norm": 1e-7}
"""Adam takes a full step on a gradient that is mere rounding, unless that is far below its epsilon: hence the norm."""
SCHEDULE = "batch_size steps learning_rate matrix_share weight_decay warmup_steps clip_norm averaging patience"
SIZES = [(130, 5_000), (4_000, 6_000), (2_000, 25_000), (60_000, 100_000)]
"""Entities and triples, about, of the graphs for which defaults are derived."""
BLOCKS = {"pathe.evaluation.ranking.SCORES_AT_ONCE": 1 << 13}
"""Ranking goes through its queries in several blocks, as on a large graph. Their size decides no result."""


@dataclass(frozen=True, kw_only=True)
class Variant:
    graph: str = "plain"
    text: bool = False
    model: dict[str, Any] = field(default_factory=dict)
    limits: dict[str, int] = field(default_factory=dict)
    """For `lowered`: sizes past which the model computes something else."""
    blocks: dict[str, int] = field(default_factory=dict)
    """For `lowered`: sizes past which it computes the same in another way, so that their values are not recorded."""


_ARTICLE = {"count_dropout": 0.5, "log_counts": False, "hide_targets": False, "num_negatives": 48}
_SMALL = {"embedding_dim": 16, "dim_feedforward": 32, "paths_per_entity": 2, "walks_per_entity": 4, "walk_steps": 4}
_DEEP = {"node_projector": "GCN", "num_encoder_layers": 2, "nhead": 4, "muon": True, "count_dropout": 0.0}
_PATHE_BLOCKS = {
    "pathe.models.pathe.scorer.MOST_CONTEXTS": 16,
    "pathe.models.pathe.scorer._SEQUENCES_AT_ONCE": 128,
    "pathe.models.pathe.scorer._TOKENS_AT_ONCE": 64,
    "pathe.models.pathe.layers._TOKENS_AT_ONCE": 64,
}
NARROW = {"senders": 8, "fanout": 64, "fanin": 6, "shortlist": 24, "negatives": 12, "sample": 40}
BRIDGE_LIMITS = {
    "pathe.models.bridge.model.MOST_CONTEXTS": 16,
    "pathe.models.bridge.model._WALKS": 2,
    "pathe.models.bridge.defaults.MOST_HUB_EDGES": 100,
    "pathe.models.bridge.mining.FEWEST_FACTS": 8,
    "pathe.models.bridge.mining.MOST_FACTS": 32,
    "pathe.models.bridge.mining._EDGES_READ": 256,
    "pathe.models.bridge.mining._LARGEST_DEGREE": 10,
}
_BRIDGE_BLOCKS = {"pathe.models.bridge.scorer._PLACES_AT_ONCE": 256, "pathe.models.bridge.scorer._PAIRS_AT_ONCE": 256}

VARIANTS = {
    "pathe": {
        "defaults": Variant(),
        "article": Variant(model=_SMALL | _ARTICLE, blocks=_PATHE_BLOCKS),
        "deep": Variant(model=_SMALL | _ARTICLE | _DEEP | {"num_agg_layers": 2}),
        "relation": Variant(model=_SMALL | _DEEP | {"task": "relation", "label_smoothing": 0.1}),
        "inductive": Variant(
            graph="inductive", model=_SMALL | {"ent_aggregation": "avg", "paths_per_entity": 1, "shortest_walk": 1}
        ),
        "left_to_right": Variant(model=_SMALL | {"positions": "left_to_right"}),
        # The rest of what a sweep can draw.
        "recurrent": Variant(model=_SMALL | {"ent_aggregation": "recurrent", "loss": "bce", "positions": "none"}),
        "single_query": Variant(model=_SMALL | {"ent_aggregation": "single_query", "loss": "nssa", "context_heads": 2}),
        "laf": Variant(model=_SMALL | {"ent_aggregation": "laf", "loss_weight": 0.5, "class_weights": True}),
    },
    "bridge": {
        "defaults": Variant(),
        "narrow": Variant(graph="inductive", model=NARROW | {"dropout": 0.0}),
        "large": Variant(model=NARROW, limits=BRIDGE_LIMITS, blocks=_BRIDGE_BLOCKS),
        "relation": Variant(model={"task": "relation"}),
        "no_statistics": Variant(model=NARROW | {"statistics": False, "hops": 3}),
    },
    "complex": {
        "defaults": Variant(),
        "sampled": Variant(model={"rank": 8, "negatives": 48, "regularisation": 0.05}),
    },
    "popularity": {"defaults": Variant(), "inductive": Variant(graph="inductive")},
}


def pathe() -> dict[str, Any]:
    from context import context
    from walks import walks

    _prepare("pathe")
    for run, variant in VARIANTS["pathe"].items():
        context(variant.graph)
        walks(run, variant.graph)
    return {
        "context": {graph: digest(context_file(graph)) for graph in ("plain", "inductive")},
        "walks": {run: digest(walks_file(run)) for run in ("defaults", "inductive")},
        **_fingerprints("pathe"),
    }


def bridge() -> dict[str, Any]:
    _prepare("bridge")
    return _fingerprints("bridge")


def complex() -> dict[str, Any]:
    from train_and_rank import train_and_rank

    _prepare("complex")
    found = _fingerprints("complex")
    train_and_rank("sampled", "plain", "complex")
    curve = json.loads(curve_file("sampled").read_bytes())
    found["complex_ranking"]["one_stage"] = {"losses": [row["loss"] for row in curve], **_results("sampled")}
    return found


def popularity() -> dict[str, Any]:
    write_graphs()
    write_params(runs={})
    return _fingerprints("popularity")


def _prepare(model: str) -> None:
    write_graphs()
    runs = {run: {"model": variant.model, "train": BRIEF} for run, variant in VARIANTS[model].items()}
    write_params(runs=runs)


def _dropout(values: Tensor, p: float, training: bool, inplace: bool = False) -> Tensor:
    """torch's own draws its masks from MKL where it has that, and so other masks on other processors."""
    return values * (torch.rand_like(values) >= p) / (1 - p) if training and p else values


def shake(model: Model) -> None:
    """Add noise to a new model's weights, so that those that start at zero have a say at once."""
    rng = np.random.default_rng(0)
    for weight in model.parameters():
        weight.data += weight.new_tensor(rng.uniform(-0.1, 0.1, weight.shape))


@contextmanager
def _shaken(name: str) -> Iterator[list[Tensor]]:
    """Shake each model that is created. Yields the first weights of the last."""
    model_class, initial = model_type(name), []
    create = model_class.create

    def create_shaken(config: Any, graph: Graph) -> Model:
        model = create(config, graph)
        shake(model)
        initial[:] = [weight.data.clone() for weight in model.parameters()]
        return model

    with patch.object(model_class, "create", create_shaken):
        yield initial


def observed(run: str, model: str, variant: Variant) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a variant's training gives, and what its ranking does."""
    with lowered(variant.limits) as limits, lowered(BLOCKS | variant.blocks):
        with _shaken(model) as initial, patch("torch.nn.functional.dropout", _dropout):
            train(run, variant.graph, model, variant.text)
        evaluate(run, variant.graph, model, variant.text)
        trained, dataset = load_model(model_folder(run)), read_dataset(graph_folder(variant.graph))
        training = _training(trained, initial, dataset.train) | ({"limits": limits} if limits else {})
        return training, {"scores": answer_scores(trained, dataset), **_results(run)}


def _fingerprints(model: str) -> dict[str, Any]:
    training, ranking = {}, {}
    for run, variant in VARIANTS[model].items():
        training[run], ranking[run] = observed(run, model, variant)
    if model != "popularity":
        training |= {"settings": _defaults(model), "loop": loop(read_dataset(graph_folder("plain"), test=False))}
    return {f"{model}_training": training, f"{model}_ranking": ranking}


def _training(trained: Trained, initial: list[Tensor], graph: Graph) -> dict[str, Any]:
    found = {
        "parameters": trained.num_parameters,
        "model_mrr": [row["mrr"] for row in trained.curve],
        "popularity_mrr": trained.outcome["popularity"]["mrr"],
    }
    if initial:
        last = trained.model.eval().loss(graph, graph.triples[::40], Hiding(), np.random.default_rng(0))
        changes = (after - before for after, before in zip(trained.model.parameters(), initial, strict=True))
        found["losses"] = [*(row["loss"] for row in trained.curve), last.item()]
        found["moved"] = sum(change.abs().sum().item() for change in changes)
    return found


@torch.no_grad()
def answer_scores(trained: Trained, dataset: Dataset) -> list[float]:
    """Some answers' scores above their query's mean, and the mean spread of scores. A shift changes no rank."""
    graph, scorer = dataset.context, trained.model.eval().scorer(dataset.context)
    if trained.model.tasks[0] == "relation":
        scores, answers = scorer.relation_scores(dataset.test[:, ::2]).numpy(), dataset.test[:, 1]
    else:
        edges = directed(dataset.test, graph.num_relations)
        scores, answers = scorer.scores(edges[:, :2]).numpy(), edges[:, 2]
        scores[graph.answers(edges[:, 0], edges[:, 1])] = np.nan
    margins = scores[np.arange(len(scores)), answers] - np.nanmean(scores, axis=1)
    return [*margins[:: len(margins) // 6].tolist(), float(margins.mean()), float(np.nanstd(scores, axis=1).mean())]


def summarised(summary: dict[str, Any]) -> dict[str, Any]:
    """Popularity's ranks are exact on any processor, so they stand for the rules of ranking."""
    protocols = summary["popularity"]
    return {
        "keys": " ".join([*summary, *summary["all"]]),
        "model_mrr": [summary[protocol]["mrr"] for protocol in protocols],
        "popularity": {protocol: list(scores.values()) for protocol, scores in protocols.items()},
        "mirrored_share": summary["mirrored_share"],
    }


def _results(run: str) -> dict[str, Any]:
    summary = json.loads(metrics_file(run).read_bytes())
    exact = summary["model"] == "popularity"
    ranks = digest(ranks_file(run)) if exact else " ".join(pl.read_parquet(ranks_file(run)).columns)
    return summarised(summary) | {"ranks": ranks}


def _defaults(name: str) -> dict[str, Any]:
    """What the variants override, as the model would choose it on graphs of several sizes."""
    model_class, variants = model_type(name), VARIANTS[name].values()
    overridden = {key for variant in variants for key in variant.model}
    tasks = dict.fromkeys(variant.model.get("task") for variant in variants)
    found = {}
    for entities, draws in SIZES:
        triples = made_up(entities, draws, 0)
        labels = pl.Series(np.arange(entities)).cast(pl.String)
        graph = Graph(labels, tuple(map(str, range(RELATIONS))), np.delete(triples, np.s_[::15], axis=0))
        valid = triples[::15]
        for task in tasks:
            asked, config = configs(name, {"model.task": task} if task else {})
            own = model_class.complete(asked, graph, valid)
            model = model_class.create(own, graph)
            schedule = derive_schedule(config, model, graph, np.ones(len(graph.triples), bool), False)
            validator = Validator(graph, valid, np.ones(len(valid), bool), model.tasks[0])
            chosen = [
                key for key in sorted(asdict(own)) if key in overridden or getattr(asked, key) != getattr(own, key)
            ]
            found[f"{task or 'link'}_{draws}"] = {
                "model": " ".join(f"{key}={getattr(own, key)}" for key in chosen),
                "train": " ".join(f"{key}={getattr(schedule, key)}" for key in SCHEDULE.split()),
                "validation": validator.plan(config, schedule, None),
            }
            if others := {key: value for key, value in model.schedule(graph).items() if key not in SCHEDULE.split()}:
                found[f"{task or 'link'}_{draws}"]["others"] = others
    return found
