"""The forest's ADWIN on the errors of any models, which all see the same instances."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point
from rhosweep.learners.forest.adwin import error_rose
from rhosweep.learners.forest.layout import CLOCK, DETECTOR, DETECTOR_BYTES, Address, detector_at


class ErrorWatch:
    def __init__(self, models: int, delta: float) -> None:
        self._detectors, self._delta = np.zeros(models, DETECTOR), delta
        self._waiting = np.empty((models, 0), bool)
        _ticks_until_rise()

    def until_rise(self, wrong: NDArray[np.bool_]) -> int:
        """Read models × instances until some model's error rises, and return how many that took.

        If none rises, all are read, and the answer is 0.
        """
        waited, wrong = self._waiting.shape[1], np.concatenate([self._waiting, wrong], 1)
        if not (whole := wrong.shape[1] // CLOCK * CLOCK):
            self._waiting = wrong
            return 0
        inputs = np.ascontiguousarray(np.packbits(wrong[:, :whole], 1, "little")).view("<u4")
        ticks = _ticks_until_rise()(self._detectors.ctypes.data, inputs, self._delta)
        self._waiting = wrong[:, :0] if ticks else wrong[:, whole:].copy()
        return ticks * CLOCK - waited if ticks else 0

    def error_rates(self) -> NDArray[np.float64]:
        """In each model's window."""
        errors = self._detectors["errors"] - self._detectors["dropped_errors"]
        return errors / np.maximum(self._detectors["width"], 1)

    def renew(self, model: int) -> None:
        self._detectors[model] = np.zeros((), DETECTOR)


@entry_point(types.int64, types.uint32[:, ::1], types.float64)
def _ticks_until_rise(detectors: Address, inputs: NDArray[np.uint32], delta: float) -> int:
    for tick in range(inputs.shape[1]):
        rose = False
        for model in range(len(inputs)):
            detector = detector_at(detectors + model * DETECTOR_BYTES)
            rose |= error_rose(detector, np.int64(inputs[model, tick]), delta)  # type: ignore[arg-type]
        if rose:
            return tick + 1
    return 0
