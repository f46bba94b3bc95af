"""The steps of a run, with its validations and its saved state."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from pathe import processes
from pathe.errors import PatheError, option
from pathe.evaluation.ranking import NotANumberError
from pathe.progress import progress_bar
from pathe.training.clock import Clock
from pathe.training.loop import DivergedError, Learner
from pathe.training.resume import Destination, Saved, deferred_interrupt
from pathe.training.schedule import TrainState
from pathe.training.validation import VALIDATIONS, Validator

log = logging.getLogger(__name__)

SAVE_EVERY = 10.0
"""Seconds of work that a killed run may lose."""

Watch = Callable[[dict[str, Any]], None]


@dataclass(frozen=True)
class Run:
    learner: Learner
    state: TrainState
    validator: Validator
    validations: int
    clock: Clock
    destination: Destination
    identity: dict[str, Any]
    derived: dict[str, Any]

    def finish(self, shown: bool, watch: Watch) -> None:
        """Take the remaining steps. The state is saved between steps only, so that it is always whole."""
        state, schedule = self.state, self.learner.schedule
        saved_at = self.save()
        with progress_bar("training", shown) as update, deferred_interrupt() as interrupted:
            while not state.finished:
                try:
                    loss = self.step(watch)
                except PatheError:  # the same settings would fail the same way, so there is nothing to resume
                    self.destination.forget()
                    raise
                update(state.progress / state.end, f"step {state.step:,}, loss {loss:.3f}")
                stop = processes.all_reduce_max(interrupted.is_set())
                if stop or state.finished or time.monotonic() - saved_at > SAVE_EVERY:
                    saved_at = self.save()
                if stop:
                    if self.destination.folder:
                        resume = option("resume", True)
                        log.warning(f"stopped after step {state.step:,} of {schedule.steps:,}; go on with {resume}")
                    raise KeyboardInterrupt

    def step(self, watch: Watch) -> float:
        state, schedule = self.state, self.learner.schedule
        rate = state.rate(schedule)
        loss = self.learner.step(state.step, rate)
        reached = max((state.step + 1) / schedule.steps, state.progress)
        reached = processes.all_reduce_max(max(reached, self.clock.progress(reached)))
        if state.advance(loss, reached, self.validations or VALIDATIONS):
            try:
                scores = self.validator.metrics(self.learner.optimiser.averaged) if self.validations else {}
            except NotANumberError:
                raise DivergedError("a validation score", state.step, schedule) from None
            if state.record(rate, scores, schedule.patience):
                self.learner.keep(state.step)
            quality = f", validation MRR {scores['mrr']:.4f}" if scores else ""
            log.info(f"step {state.step:,}: loss {state.curve[-1]['loss']:.4f}{quality}")
            watch(dict(state.curve[-1]))
        return loss

    def save(self) -> float:
        tensors = self.learner.state()
        self.destination.keep(
            Saved(identity=self.identity, derived=self.derived, state=asdict(self.state), tensors=tensors)
        )
        return time.monotonic()
