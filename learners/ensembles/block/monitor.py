"""Drift as a block whose error stands out from those before it."""

import math

import numpy as np
from numpy.typing import NDArray

from rhosweep.learners.learner import EventKind

_FEWEST_BLOCKS = 5
_CALM_DEVIATIONS = 2


class BlockMonitor:
    """`sliding` tests the latest `size` errors after every instance, and not only after a block."""

    def __init__(self, size: int, deviations: float, sliding: bool) -> None:
        self._size, self._deviations, self._sliding = size, deviations, sliding
        self._errors = np.zeros(2 * size)  # Two whole blocks, and then the open one.
        self._blocks, self._mean, self._squares = 0, 0.0, 0.0
        self._drifted = False

    def watch(self, errors: NDArray[np.float64]) -> tuple[int, EventKind] | None:
        """Read errors that all lie in one block. Return the row and the pace of a drift."""
        known, self._errors = len(self._errors), np.append(self._errors, errors)
        closes = len(self._errors) == 3 * self._size
        drift = None
        if self._blocks >= _FEWEST_BLOCKS and (self._sliding or closes):
            drift = self._first_drift(known, known if self._sliding else len(self._errors) - 1)
        if drift:
            self._blocks, self._mean, self._squares, self._drifted = 0, 0.0, 0.0, True
        if closes:
            if not self._drifted:
                self._add_block(float(self._errors[-self._size :].mean()))
            self._errors, self._drifted = self._errors[self._size :], False
        return drift

    def _first_drift(self, known: int, first: int) -> tuple[int, EventKind] | None:
        sums, ends = np.cumsum(self._errors), np.arange(first, len(self._errors))
        latest = (sums[ends] - sums[ends - self._size]) / self._size
        # The floor keeps rounding from standing out where every block has had the same error.
        deviation = max(math.sqrt(self._squares / (self._blocks - 1)), 1e-9)
        high = latest > self._mean + self._deviations * deviation
        if not high.any():
            return None
        end = int(ends[high.argmax()])
        preceding = (sums[end - self._size] - sums[end - 2 * self._size]) / self._size
        was_calm = preceding <= self._mean + _CALM_DEVIATIONS * deviation
        return end - known, EventKind.SUDDEN if was_calm else EventKind.GRADUAL

    def _add_block(self, error: float) -> None:
        self._blocks, offset = self._blocks + 1, error - self._mean
        self._mean += offset / self._blocks
        self._squares += offset * (error - self._mean)
