"""Where a run stands: its learning rate, its validations so far, and when it stops."""

from dataclasses import dataclass, field
from typing import Any

from pathe.training.settings import Schedule


@dataclass(kw_only=True)
class TrainState:
    """Where a run stands in its schedule, which `progress` measures from 0 to 1, by steps or by the clock."""

    step: int = 0
    progress: float = 0.0
    end: float = 1.0
    """Where the run stops: earlier than 1 once its patience has run out."""
    cooling_from: float | None = None
    """Where its patience ran out."""
    loss_sum: float = 0.0
    loss_steps: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)
    best_row: int | None = None

    @property
    def finished(self) -> bool:
        return self.progress >= self.end

    def rate(self, schedule: Schedule) -> float:
        """The learning rate of the next step."""
        warm = min(1.0, (self.step + 1) / max(schedule.warmup_steps, 1))
        start = self.progress if self.cooling_from is None else self.cooling_from
        decay = min(1.0, 1.5 * (1 - start)) * (self.end - self.progress) / (self.end - start)
        return schedule.learning_rate * warm * decay

    def advance(self, loss: float, progress: float, validations: int) -> bool:
        """Count a step that leads to `progress`, and say whether a validation is due."""
        before, self.progress = self.progress, min(max(self.progress, progress), self.end)
        self.step += 1
        self.loss_sum += loss
        self.loss_steps += 1
        return self.finished or int(self.progress * validations + 1e-9) > int(before * validations + 1e-9)

    def record(self, rate: float, metrics: dict[str, Any], patience: int) -> bool:
        """Add a row to the curve, and say whether its weights are the best so far.

        A tie goes to the latest, but the weights that training began with have to be beaten.
        """
        self.curve.append(
            {"step": self.step, "learning_rate": rate, "loss": self.loss_sum / self.loss_steps, **metrics}
        )
        self.loss_sum, self.loss_steps = 0.0, 0
        row = len(self.curve) - 1
        if self.best_row is None or not metrics or _replaces(metrics, self.curve[self.best_row]):
            self.best_row = row
        elif patience and row - self.best_row >= patience and self.cooling_from is None:
            # A plateau at a high rate often hides a gain that only decay brings out, so decay before stopping.
            self.cooling_from, self.end = self.progress, min(1.0, 1.25 * self.progress)
        return self.best_row == row


def _replaces(row: dict[str, Any], best: dict[str, Any]) -> bool:
    return row["mrr"] > best["mrr"] or (row["mrr"] == best["mrr"] and best["step"] > 0)
