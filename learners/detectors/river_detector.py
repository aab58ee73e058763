"""A detector with river's `update` and `drift_detected`, watching a classifier's errors."""

import functools
import warnings
from collections import deque
from typing import Any

import numpy as np
from river import drift
from scipy.stats import ks_2samp

from rhosweep.learners.detectors.detector import Alarm, Detector
from rhosweep.learners.learner import Features, Labels


class RiverDetector(Detector):
    """It is given True for each wrong prediction, and resets itself as river's detectors do."""

    def __init__(self, detector: Any) -> None:
        super().__init__()
        self._detector = detector
        self._warned_for = self._instances = self._errors = 0
        """Since the last alarm."""

    def scan(self, features: Features, labels: Labels, predictions: Labels) -> Alarm | None:
        detector, errors = self._detector, (labels != predictions).tolist()
        warns, update = hasattr(detector, "warning_detected"), detector.update
        if type(detector) is drift.KSWIN:
            update = functools.partial(_update_kswin, detector)
        for row, wrong in enumerate(errors):
            update(wrong)
            if detector.drift_detected:
                usual = (self._errors + sum(errors[: row + 1])) / (self._instances + row + 1)
                alarm = Alarm(row, self._warned_for + warns, self._error_fell(usual, wrong))
                self._warned_for = self._instances = self._errors = 0
                return alarm
            if warns:
                self._warned_for = self._warned_for + 1 if detector.warning_detected else 0
        self._instances += len(errors)
        self._errors += sum(errors)
        return None

    def _error_fell(self, usual: float, last_was_wrong: bool) -> bool:
        """These three look both ways, and do not say which way they saw a change."""
        if isinstance(self._detector, drift.ADWIN):
            return bool(self._detector.estimation < usual)
        if isinstance(self._detector, drift.KSWIN):
            return bool(np.mean(self._detector.window) < usual)
        # Each of its two sums grows only with values on its own side of the mean.
        return isinstance(self._detector, drift.PageHinkley) and not last_was_wrong


def _update_kswin(kswin: drift.KSWIN, wrong: bool) -> None:
    """The same alarms as its `update`, which spends nearly all its time on repeating one test."""
    if kswin.drift_detected:
        kswin._reset()
    kswin.window.append(wrong)
    if len(kswin.window) == kswin.window_size:
        errors, size = list(kswin.window), kswin.stat_size
        earlier, latest = kswin._rng.sample(errors[:-size], size), errors[-size:]
        if _samples_differ(sum(earlier), sum(latest), size, kswin.alpha):
            kswin._drift_detected = True
            kswin.window = deque(latest, kswin.window_size)


@functools.cache
def _samples_differ(first_errors: int, second_errors: int, size: int, alpha: float) -> bool:
    """On zeros and ones, the Kolmogorov–Smirnov test depends on their counts alone."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        test = ks_2samp(*(1.0 * (np.arange(size) < n) for n in (first_errors, second_errors)))
    return bool(test.pvalue <= alpha and test.statistic > 0.1)
