"""Train any model: derive its settings, take the steps, validate, keep the best weights, and save."""

import dataclasses
import hashlib
import logging
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch

from pathe import processes
from pathe.config import build, build_sections, read_settings
from pathe.devices import find_device
from pathe.errors import PatheError
from pathe.evaluation.ranking import NotANumberError
from pathe.graph.graph import Graph
from pathe.graph.mirrors import find_mirrors
from pathe.graph.relabel import relation_ids
from pathe.models import DEFAULT_MODEL, model_type
from pathe.models.checkpoint import Trained
from pathe.models.protocol import Model
from pathe.models.sketch import Sketch, triple_hashes
from pathe.progress import progress_bar
from pathe.training.clock import Clock
from pathe.training.loop import Course, DivergedError, Learner, seed_torch
from pathe.training.resume import Destination, Saved, deferred_interrupt
from pathe.training.settings import Schedule, TrainConfig, derive_hiding, derive_schedule, hiding_name
from pathe.training.validation import VALIDATIONS, Validator, beats

log = logging.getLogger(__name__)

SAVE_EVERY = 10.0
"""Seconds of work that a killed run may lose."""

Watch = Callable[[dict[str, Any]], None]


def configs(
    model: str | type[Model], settings: str | os.PathLike[str] | Mapping[str, Any] | None
) -> tuple[Any, TrainConfig]:
    """The model's config and the training config, from `model.<field>` and `train.<field>` keys."""
    own, train = build_sections(read_settings(settings), model=model_type(model).config_type, train=TrainConfig)
    return own, train


def train_model(
    graph: Graph,
    valid: np.ndarray,
    *,
    model: str | type[Model] = DEFAULT_MODEL,
    settings: Mapping[str, Any] | None = None,
    targets: Sequence[str] = (),
    deadline: float | None = None,
    device: str = "cpu",
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    fingerprint: str | None = None,
    split_seed: int = 0,
    progress: bool = False,
    watch: Watch = lambda row: None,
) -> Trained:
    """Train on a graph, and choose weights by its [n, 3] validation triples: `dataset.train` and `dataset.valid`.

    settings: {"model": {...}, "train": {...}}, or the same with dotted keys.
    targets: the relations to aim sampling and validation at, if not all.
    deadline: when to be done, on `time.monotonic`.
    out: the folder to save the model in. With it, the run can be resumed.
    fingerprint, split_seed: where the graph came from; they are only stored.
    watch: called with each new row of the curve.
    """
    kind, place, clock = model_type(model), find_device(device), Clock(deadline)
    asked, config = configs(model, settings)
    processes.join(place)
    destination = Destination.at(out if processes.is_first() else None)
    saved = processes.from_first(lambda: destination.claim(resume, overwrite))
    valid = valid[(valid[:, ::2] < graph.num_entities).all(axis=1)]
    targeted, validated = (_targeted(graph, triples, targets) for triples in (graph.triples, valid))
    if not targeted.any():
        raise PatheError(f"there is no triple of {' or '.join(targets) or 'any relation'} to train on")
    identity = {
        "model": kind.name,
        "data": [Sketch.of(graph).digest, hashlib.sha256(np.sort(triple_hashes(graph, valid)).data).hexdigest()],
        "--relation": sorted(set(targets)),
        **read_settings({"model": asdict(asked), "train": asdict(config)}),
    }
    if saved and (differences := saved.differences(identity)):
        raise PatheError(f"cannot resume: {'; '.join(differences)}. Repeat the first command, or use --overwrite")

    with torch.random.fork_rng(devices=[]):
        own = build(kind.config_type, saved.derived["model"], "model") if saved else kind.complete(asked, graph, valid)
        seed_torch(config.seed, torch.device("cpu"))
        network = kind.create(own, graph).to(place)
        hiding, validator = derive_hiding(config, graph, valid), Validator(graph, valid, validated, network.tasks[0])
        schedule, validations, size = _plan(config, network, targeted, validator, clock, saved)
        train_config = asdict(schedule) | {
            "validations": validations,
            "validation_triples": size or None,
            "hiding": hiding_name(hiding),
        }
        derived = {"model": asdict(own), "train": train_config}
        trained = Trained(
            model=network,
            train_config=train_config,
            mirrors=find_mirrors(graph),
            fingerprint=fingerprint,
            sketch=Sketch.of(graph),
            split_seed=split_seed,
            targets=tuple(identity["--relation"]),
        )
        _announce(trained, graph, derived)
        baseline = validator.fix(size)
        course = Course(**saved.course) if saved else Course()
        if schedule.steps:
            learner = Learner(network, graph, targeted, hiding, schedule, place)
            if saved:
                saved.restore(learner.state())
                log.info(f"resuming after step {course.step:,}")
            _Run(learner, course, validator, validations, clock, destination, identity, derived).finish(progress, watch)
            learner.kept()
        elif size:
            course.curve, course.best_row = [{"step": 0, **validator.metrics(network)}], 0

    network.cpu().eval()
    trained = dataclasses.replace(trained, curve=tuple(course.curve), outcome=_outcome(course, schedule, baseline))
    processes.from_first(lambda: destination.finish(trained, overwrite or saved is not None))
    if schedule.steps and not trained.outcome["beats_popularity"]:
        problem = "was no better than popularity in validation" if baseline else "has not been validated"
        log.warning(f"do not rely on this model: it {problem}")
    return trained


def _targeted(graph: Graph, triples: np.ndarray, targets: Sequence[str]) -> np.ndarray:
    return np.isin(triples[:, 1], relation_ids(graph, targets)) if targets else np.ones(len(triples), bool)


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
    clock.reserve = 1.5 * cost.of(size) if cost else 0.0
    if schedule.steps and left <= clock.reserve:
        raise PatheError(
            "--max-minutes leaves no time to train after loading and set-up; allow more. "
            "The first run on a machine also compiles kernels, which later runs reuse"
        )
    return schedule, validations, size


def _announce(trained: Trained, graph: Graph, derived: dict[str, Any]) -> None:
    log.info(
        f"training {trained.model.name} ({trained.num_parameters:,} parameters) on {len(graph.triples):,} triples, "
        f"{graph.num_entities:,} entities and {graph.num_relations:,} relations"
    )
    if trained.train_config["steps"]:
        for section, values in derived.items():
            log.info(" ".join(f"{section}.{key}={value}" for key, value in values.items()))


def _outcome(course: Course, schedule: Schedule, baseline: dict[str, Any] | None) -> dict[str, Any]:
    best = {} if course.best_row is None else course.curve[course.best_row]
    return {
        "steps": course.step,
        "ended_by": "patience" if course.end < 1 else "clock" if course.step < schedule.steps else "schedule",
        "kept_step": best.get("step", 0),
        "validation": baseline and {key: best[key] for key in (*baseline, "gain_error")},
        "popularity": baseline,
        "beats_popularity": baseline and beats(best, baseline),
    }


@dataclass(frozen=True)
class _Run:
    learner: Learner
    course: Course
    validator: Validator
    validations: int
    clock: Clock
    destination: Destination
    identity: dict[str, Any]
    derived: dict[str, Any]

    def finish(self, shown: bool, watch: Watch) -> None:
        """Take the remaining steps. The state is saved between steps only, so that it is always whole."""
        course, schedule = self.course, self.learner.schedule
        saved_at = self.save()
        with progress_bar("training", shown) as update, deferred_interrupt() as interrupted:
            while not course.finished:
                try:
                    loss = self.step(watch)
                except PatheError:  # the same settings would fail the same way, so there is nothing to resume
                    self.destination.forget()
                    raise
                update(course.progress / course.end, f"step {course.step:,}, loss {loss:.3f}")
                stop = processes.greatest(interrupted.is_set())
                if stop or course.finished or time.monotonic() - saved_at > SAVE_EVERY:
                    saved_at = self.save()
                if stop:
                    if self.destination.folder:
                        log.warning(f"stopped after step {course.step:,} of {schedule.steps:,}; go on with --resume")
                    raise KeyboardInterrupt

    def step(self, watch: Watch) -> float:
        course, schedule = self.course, self.learner.schedule
        rate = course.rate(schedule)
        loss = self.learner.step(course.step, rate)
        reached = max((course.step + 1) / schedule.steps, course.progress)
        reached = processes.greatest(max(reached, self.clock.progress(reached)))
        if course.advance(loss, reached, self.validations or VALIDATIONS):
            try:
                scores = self.validator.metrics(self.learner.averaged) if self.validations else {}
            except NotANumberError:
                raise DivergedError("a validation score", course.step, schedule) from None
            if course.record(rate, scores, schedule.patience):
                self.learner.keep(course.step)
            quality = f", validation MRR {scores['mrr']:.4f}" if scores else ""
            log.info(f"step {course.step:,}: loss {course.curve[-1]['loss']:.4f}{quality}")
            watch(dict(course.curve[-1]))
        return loss

    def save(self) -> float:
        state = self.learner.state()
        self.destination.keep(
            Saved(identity=self.identity, derived=self.derived, course=asdict(self.course), tensors=state)
        )
        return time.monotonic()
