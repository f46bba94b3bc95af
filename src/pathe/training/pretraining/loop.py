"""The loop of pretraining. Episodes and steps follow from the seed and their numbers, so a run resumes exactly."""

import dataclasses
import logging
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch

from pathe.config import check_range
from pathe.graph.graph import Graph
from pathe.models.bridge import Bridge, BridgeConfig
from pathe.models.checkpoint import Trained, resume_path
from pathe.models.confidence import Calibrator
from pathe.models.protocol import Model
from pathe.models.sketch import Sketch
from pathe.progress import progress_bar
from pathe.training.calibrating import calibrate_across
from pathe.training.examples import HeldOut
from pathe.training.optimiser import Optimiser
from pathe.training.pretraining.episodes import Episode, draw_episode, hold_out
from pathe.training.resume import Destination, Saved

log = logging.getLogger(__name__)

_EPISODE, _STEP, _CALIBRATION = range(3)
_WINDOW = 32
"""A step draws its episodes from so many of the latest."""
_SAVE_EVERY = 20.0
_SKETCH_SIZE = 16384


@dataclass(frozen=True, kw_only=True)
class PretrainConfig:
    seed: int = 0
    steps: int = 18_000
    episodes_per_step: int = 2
    batch_size: int = 16
    """Triples from each of a step's episodes."""
    steps_per_episode: int = 8
    """A new episode is drawn this often."""
    generated_share: float = 0.4
    """Of the episodes."""
    learning_rate: float = 0.008
    matrix_share: float = 0.4
    weight_decay: float = 0.01
    hops: int = 5
    hidden: int = 64
    negatives: int = 64
    calibration_episodes: int = 48

    def __post_init__(self) -> None:
        counts = "steps", "episodes_per_step", "batch_size", "steps_per_episode", "calibration_episodes"
        check_range(self, "pretrain", counts, 1)
        check_range(self, "pretrain", ["seed", "learning_rate", "matrix_share", "weight_decay", "generated_share"], 0)


def pretrain(
    sources: Mapping[str, Graph],
    config: PretrainConfig,
    out: str | os.PathLike[str] | None = None,
    *,
    progress: bool = False,
) -> Trained:
    """Pretrain on parts of the training graphs `sources`, by name, and on generated graphs.

    out: the folder to save the model in, in place of any that is there. An interrupted run goes on where it stopped.
    """
    sketches = {name: Sketch.of(graph, _SKETCH_SIZE) for name, graph in sources.items()}
    identity = {f"pretrain.{key}": value for key, value in dataclasses.asdict(config).items()}
    identity["data"] = [sketch.digest for sketch in sketches.values()]
    destination = Destination.at(out)
    interrupted = destination.folder is not None and resume_path(destination.folder).exists()
    saved = destination.claim(resume=interrupted, overwrite=not interrupted)

    @lru_cache(2 * _WINDOW)
    def episode(number: int, stream: int = _EPISODE) -> Episode:
        rng = np.random.default_rng((config.seed, stream, number))
        return draw_episode(list(sources.values()), config.generated_share, rng)

    with torch.random.fork_rng(devices=[]), progress_bar("pretraining", progress) as update:
        torch.manual_seed(config.seed)
        model = Bridge(_model_config(config), ())
        optimiser = Optimiser(
            model, weight_decay=config.weight_decay, matrix_share=config.matrix_share, clip_norm=2.0, averaging=0.998
        )
        if saved:
            saved.refuse_differences(identity)
            saved.restore(optimiser.state(), model)
            log.info(f"resuming after step {saved.state['step']:,}")
        saved_at = time.monotonic()
        for step in range(saved.state["step"] if saved else 0, config.steps):
            loss = _step(optimiser, episode, config, step)
            update((step + 1) / config.steps, f"step {step + 1:,}, loss {loss:.3f}")
            if time.monotonic() - saved_at >= _SAVE_EVERY:
                destination.keep(
                    Saved(identity=identity, derived={}, state={"step": step + 1}, tensors=optimiser.state())
                )
                saved_at = time.monotonic()

    # The shipped model takes the defaults of `pathe train` for all that shapes no weight.
    shipped = dataclasses.replace(model.config, negatives=BridgeConfig.negatives, sample=BridgeConfig.sample)
    optimiser.averaged.config = shipped
    fresh = [episode(number, _CALIBRATION) for number in range(config.calibration_episodes)]
    trained = Trained(
        model=optimiser.averaged.eval(),
        train_config=dataclasses.asdict(config),
        twins=(),
        pretraining=sketches,
        calibrator=_calibrator(optimiser.averaged, fresh, np.random.default_rng((config.seed, _CALIBRATION))),
    )
    destination.finish(trained, overwrite=True)
    return trained


def _model_config(config: PretrainConfig) -> BridgeConfig:
    """`senders` stays open, so that it follows each graph."""
    return BridgeConfig(
        hops=config.hops, hidden=config.hidden, negatives=config.negatives, sample=1024, dropout=0.0, statistics=True
    )


def _step(optimiser: Optimiser, episode: Callable[[int], Episode], config: PretrainConfig, step: int) -> float:
    rng = np.random.default_rng((config.seed, _STEP, step))
    optimiser.zero_grad()
    total = 0.0
    for number in step // config.steps_per_episode + rng.integers(_WINDOW, size=config.episodes_per_step):
        drawn = episode(int(number))
        triples = rng.choice(drawn.targets, config.batch_size)
        loss = optimiser.model.loss(drawn.graph, triples, drawn.hiding, rng)
        loss.backward()
        total += loss.item()
    warm_up, decay = min(1, (step + 1) / 20), min(1, 1.5 * (1 - step / config.steps))
    optimiser.step(config.learning_rate * warm_up * decay, step)
    return total / config.episodes_per_step


def _calibrator(model: Model, episodes: list[Episode], rng: np.random.Generator) -> Calibrator:
    held_out = []
    for episode in episodes:
        graph, triples = hold_out(episode, rng)
        held_out.append(HeldOut(scorer=model.scorer(graph), graph=graph, triples=triples, withheld=0.0))
    return calibrate_across(held_out, queries=500)
