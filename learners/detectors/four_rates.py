"""Linear Four Rates. Wang and Abraham, IJCNN 2015."""

import numpy as np

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.bound_table import START, lower_bounds
from rhosweep.learners.detectors.detector import Alarm, Detector
from rhosweep.learners.detectors.kernels import four_rates as kernel
from rhosweep.learners.detectors.settings import FourRatesSettings
from rhosweep.learners.learner import Features, Labels

_UNTRIED = np.array((START, kernel.PRIOR_HITS, kernel.PRIOR_CASES, 0), kernel.RATE)


class FourRates(Detector):
    """Watches the true positive and true negative rates, and both predictive values."""

    def __init__(self, settings: FourRatesSettings, classes: int) -> None:
        super().__init__()
        self._settings, self._decay = settings, settings.decay
        self._rates, self._clock = np.empty((0, 4), kernel.RATE), np.empty(1, kernel.CLOCK)
        self._watch_classes(classes)
        self._reset()
        kernel.first_drift()

    def widen(self, schema: Schema) -> None:
        self._watch_classes(len(schema.classes))

    def _watch_classes(self, classes: int) -> None:
        # Of two classes, each has the other's four rates.
        watched, known = classes if classes > 2 else 1, self._rates
        if len(known) == 1 < watched:
            known = np.concatenate([known, known[:, kernel.MIRRORED]])
        self._rates = np.concatenate([known, np.full((watched - len(known), 4), _UNTRIED)])
        levels = self._settings.warning_level, self._settings.drift_level
        self._bounds = np.stack([lower_bounds(self._decay, level / watched) for level in levels])

    @property
    def is_warning(self) -> bool:
        return bool(self._clock["warned_for"][0])

    def scan(self, features: Features, labels: Labels, predictions: Labels) -> Alarm | None:
        given = np.ascontiguousarray(labels, np.int32), np.ascontiguousarray(predictions, np.int32)
        if len(labels) != len(predictions):
            raise ValueError(f"got {len(predictions):,} predictions for {len(labels):,} labels")
        row = kernel.first_drift()(self._rates, self._clock, self._decay, self._bounds, *given)
        if row == kernel.NO_DRIFT:
            return None
        none_fell = bool(self._rates["standing"].min() >= 0)
        alarm = Alarm(row, int(self._clock["warned_for"][0]), improved=none_fell)
        self._reset()
        return alarm

    def _reset(self) -> None:
        self._rates[:] = _UNTRIED
        self._clock[:] = self._settings.grace_period, 0
