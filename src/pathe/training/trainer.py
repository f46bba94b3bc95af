"""Train any model: derive its settings, take the steps, validate, keep the best weights, and save."""

import dataclasses
import hashlib
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch

from pathe import processes
from pathe.config import as_text, build, read_settings
from pathe.devices import find_device
from pathe.errors import PatheError, option
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph
from pathe.graph.mirrors import find_mirrors, find_twins
from pathe.graph.relabel import relation_ids
from pathe.graph.splitting import SplitRule
from pathe.models import DEFAULT_MODEL
from pathe.models.checkpoint import Trained
from pathe.models.ledger import Ledger
from pathe.models.protocol import Model
from pathe.models.sketch import Sketch, triple_hashes
from pathe.training.calibrating import calibrate, reserved_seconds
from pathe.training.clock import Clock
from pathe.training.loop import Learner, seed_torch
from pathe.training.resume import Destination, Saved
from pathe.training.run import Run, Watch
from pathe.training.schedule import TrainState
from pathe.training.settings import Schedule, Settings, TrainConfig, derive_hiding, derive_schedule, hiding_name
from pathe.training.start import unseen
from pathe.training.validation import Validator, beats

log = logging.getLogger(__name__)


def configs(
    model: str | type[Model], settings: str | os.PathLike[str] | Mapping[str, Any] | None
) -> tuple[Any, TrainConfig]:
    """The model's config and the training config, from `model.<field>` and `train.<field>` keys."""
    converted = Settings.of(model, read_settings(settings))
    return converted.model, converted.train


def train_model(
    graph: Graph,
    valid: np.ndarray,
    *,
    model: str | type[Model] = DEFAULT_MODEL,
    settings: Settings | Mapping[str, Any] | None = None,
    start: Trained | None = None,
    targets: Sequence[str] = (),
    deadline: float | None = None,
    device: str = "cpu",
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    fingerprint: str | None = None,
    split: SplitRule | None = None,
    ledger: Ledger | None = None,
    inherited: Ledger | None = None,
    progress: bool = False,
    watch: Watch = lambda row: None,
) -> Trained:
    """Train on a graph, and choose weights by its [n, 3] validation triples: `dataset.train` and `dataset.valid`.

    settings: {"model": {...}, "train": {...}}, the same with dotted keys, or converted ones, which name the model.
    start: the model to go on from, if not fresh weights.
    targets: the relations to aim sampling and validation at, if not all.
    deadline: when to be done, on `time.monotonic`.
    out: the folder to save the model in. With it, the run can be resumed.
    fingerprint, split, ledger, inherited: where the graph came from and what `start` has seen, as in `Trained`.
    watch: called with each new row of the curve.
    """
    if not isinstance(settings, Settings):
        settings = Settings.of(model, read_settings(settings))
    split, torch_device, clock = split or SplitRule(), find_device(device), Clock(deadline)
    inherited = inherited or (start.seen() if start else Ledger())
    processes.join(torch_device)
    destination = Destination.at(out if processes.is_first() else None)
    with destination.locked(), torch.random.fork_rng(devices=[]):
        saved = processes.from_first(lambda: destination.claim(resume, overwrite))
        valid = valid[(valid[:, ::2] < graph.num_entities).all(axis=1)]
        target_ids = relation_ids(graph, targets).tolist()
        targeted = _targeted(graph.triples, target_ids)
        validated = _targeted(valid, target_ids) & unseen(valid, graph, inherited)
        if not targeted.any():
            raise PatheError(f"there is no triple of {' or '.join(targets) or 'any relation'} to train on")
        identity = _identity(graph, valid, settings, start, targets, split)
        if saved:
            saved.refuse_differences(identity)

        network = _network(settings, start, saved, graph, valid).to(torch_device)
        validator = Validator(graph, valid, validated, network.tasks[0], by_side=bool(targets))
        schedule, validations, size = _plan(settings.train, network, targeted, validator, clock, saved)
        # Twins are found with the validation triples, since a careless split takes them apart.
        twins = find_twins(validator.facts) if split.keeps_twins else None
        hiding = derive_hiding(settings.train, graph, valid, twins or (), split.by, target_ids, schedule.cold_share)
        train_config = asdict(schedule) | {
            "validations": validations,
            "validation_triples": size or None,
            "hiding": hiding_name(hiding),
        }
        derived = {"model": asdict(network.config), "train": train_config}
        trained = Trained(
            model=network,
            train_config=train_config,
            mirrors=find_mirrors(graph),
            twins=twins,
            fingerprint=fingerprint,
            sketch=Sketch.of(graph),
            ledger=ledger and ledger - inherited,
            inherited=inherited,
            pretraining=start.pretraining if start else {},
            split_seed=split.seed,
            split_by=split.by,
            split_keeps_twins=split.keeps_twins,
            targets=tuple(sorted(set(targets))),
        )
        _announce(trained, graph, derived, cold=bool(hiding.cold_types))
        _note_overlap(trained, validator)
        baseline = validator.fix(size, hiding.cold_types)
        state = TrainState(**saved.state) if saved else TrainState()
        if size and not saved and (start or not schedule.steps):
            state.curve, state.best_row = [{"step": 0, **validator.metrics(network)}], 0
            if schedule.steps:
                log.info(f"step 0: validation MRR {state.curve[0]['mrr']:.4f}")
                watch(dict(state.curve[0]))
        if schedule.steps:
            learner = Learner(network, graph, targeted, hiding, schedule, torch_device)
            if saved:
                saved.restore(learner.state(), network)
                log.info(f"resuming after step {state.step:,}")
            Run(learner, state, validator, validations, clock, destination, identity, derived).finish(progress, watch)
            learner.kept()

        selected = validator.select(network) if size else None
        network.cpu().eval()
        # The facts of a split by head or by tail are no sample of the graph's.
        sample = valid[:0] if hiding.cold_types else valid[validated]
        trained_on = state.step * schedule.batch_size
        calibrator = processes.from_first(
            lambda: calibrate(network, graph, sample, trained_on=trained_on, deadline=deadline)
        )
        outcome = _outcome(state, schedule, baseline, selected)
        trained = dataclasses.replace(trained, curve=tuple(state.curve), outcome=outcome, calibrator=calibrator)
        processes.from_first(lambda: destination.finish(trained, overwrite or saved is not None))
    if schedule.steps and not baseline:
        log.warning("do not rely on this model: it has not been validated")
    trained.warn_if_unreliable()
    return trained


def _targeted(triples: np.ndarray, targets: Sequence[int]) -> np.ndarray:
    return np.isin(triples[:, 1], targets) if targets else np.ones(len(triples), bool)


def _identity(
    graph: Graph, valid: np.ndarray, settings: Settings, start: Trained | None, targets: Sequence[str], split: SplitRule
) -> dict[str, Any]:
    """What must be the same for an interrupted run to go on."""
    return {
        "model": settings.model_class.name,
        "data": [Sketch.of(graph).digest, hashlib.sha256(np.sort(triple_hashes(graph, valid)).data).hexdigest()],
        "names": graph.table and _digest(graph.table),
        "relation": sorted(set(targets)),
        "start": start.weights_name() if start else "scratch",
        "split_by": split.by,
        "split_keeps_twins": split.keeps_twins,
        **read_settings({"model": asdict(settings.model), "train": asdict(settings.train)}),
    }


def _digest(table: EntityTable) -> str:
    digest = hashlib.sha256()
    for frame in table.rows, table.attributes:
        digest.update(frame.sort(frame.columns).write_csv().encode())
    return digest.hexdigest()


def _network(settings: Settings, start: Trained | None, saved: Saved | None, graph: Graph, valid: np.ndarray) -> Model:
    """The model as training finds it. A resumed run keeps the config that it began with."""
    model_class = settings.model_class
    if saved:
        config = saved.model_config(model_class)
    else:
        asked = dataclasses.replace(start.model.config, **settings.given) if start else settings.model
        config = model_class.complete(asked, graph, valid)
    seed_torch(settings.train.seed, torch.device("cpu"))
    return start.model.adapted(config, graph) if start else model_class.create(config, graph)


def _plan(
    config: TrainConfig, model: Model, targeted: np.ndarray, validator: Validator, clock: Clock, saved: Saved | None
) -> tuple[Schedule, int, int]:
    """The schedule, the number of validations and the triples in each. A resumed run keeps what it began with."""
    timed = clock.deadline is not None
    if saved:
        config = build(TrainConfig, saved.derived["train"], "train")
    schedule = derive_schedule(config, model, validator.graph, targeted, timed)
    cost = validator.cost(model) if timed and len(validator.triples) and config.validations != 0 else None
    cost, left = processes.from_first(lambda: (cost, clock.left()))
    validations, size = validator.plan(config, schedule, (max(left, 0), cost) if cost else None)
    clock.reserve = ((1.5 + model.selections) * cost.of(size) if cost else 0.0) + reserved_seconds(model, left)
    if schedule.steps and left <= clock.reserve:
        raise PatheError(
            f"{option('max_minutes')} leaves no time to train after loading and set-up; allow more. "
            "The first run on a machine also compiles kernels, which later runs reuse"
        )
    return schedule, validations, size


def _announce(trained: Trained, graph: Graph, derived: dict[str, Any], cold: bool) -> None:
    log.info(
        f"training {trained.model.name} ({trained.num_parameters:,} parameters) on {len(graph.triples):,} triples, "
        f"{graph.num_entities:,} entities and {graph.num_relations:,} relations"
    )
    if trained.train_config["steps"]:
        for section, values in derived.items():
            # These are labels, and not a setting that anyone gives.
            shown = (key for key in values if key != "derived_relations")
            log.info(" ".join(f"{section}.{key}={as_text(values[key])}" for key in shown))
        if cold:
            log.info("validation asks about entities with no fact of the relation, so training does too")


def _note_overlap(trained: Trained, validator: Validator) -> None:
    for name, sketch in trained.pretraining.items():
        if share := sketch.share_of(validator.graph, validator.triples):
            log.warning(f"about {share:.0%} of the validation triples are facts of {name}, which pretraining used")


def _outcome(
    state: TrainState, schedule: Schedule, baseline: dict[str, Any] | None, selected: dict[str, Any] | None
) -> dict[str, Any]:
    best = {} if state.best_row is None else state.curve[state.best_row] | (selected or {})
    return {
        "steps": state.step,
        "ended_by": "patience" if state.end < 1 else "clock" if state.step < schedule.steps else "schedule",
        "kept_step": best.get("step", 0),
        "validation": baseline and {key: best[key] for key in best if key not in ("step", "learning_rate", "loss")},
        "popularity": baseline,
        "beats_popularity": baseline and beats(best, baseline),
    }
