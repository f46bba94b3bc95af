"""Fit a schedule to a time limit."""

import math
import time

from pathe.errors import PatheError, option

MARGIN = 2.0
"""Seconds kept for writing the model and for the interpreter's start and exit."""


def deadline_after(minutes: float | None, started: float | None = None) -> float | None:
    """The moment, on `time.monotonic`, so many minutes after `started` or now."""
    if minutes is None:
        return None
    if not 0 < minutes < math.inf:
        raise PatheError(f"{option('max_minutes')} is {minutes}, but must be a number above 0")
    return (time.monotonic() if started is None else started) + 60 * minutes


class Clock:
    """Turns the time that is left into progress, so that the rate reaches zero just as the time runs out."""

    def __init__(self, deadline: float | None) -> None:
        """deadline: on `time.monotonic`, or None for no limit."""
        self.deadline = deadline
        self.reserve = 0.0
        """Seconds that the last validation will need."""
        self._origin: tuple[float, float] | None = None
        self._steps = 0

    def left(self) -> float:
        """Seconds that may still go into steps."""
        return float("inf") if self.deadline is None else self.deadline - MARGIN - self.reserve - time.monotonic()

    def progress(self, reached: float) -> float:
        """Call after each step. The count begins after the first, since that one may compile kernels."""
        if self.deadline is None:
            return 0.0
        now, left = time.monotonic(), self.left()
        began, base = self._origin = self._origin or (now, reached)
        spent, self._steps = now - began, self._steps + 1
        if left <= 2 * spent / self._steps:
            return 1.0
        return base + (1 - base) * spent / (spent + left)
