"""The one-class drift detector, OCDD. Gozuacik and Can, Artificial Intelligence Review 54, 2021."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.svm import OneClassSVM

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.detector import Alarm, Detector
from rhosweep.learners.detectors.newest import Newest
from rhosweep.learners.detectors.settings import OneClassSettings
from rhosweep.learners.learner import Features, Labels

_ROWS_AT_ONCE = 512
# The solver stops this near its boundary, and repeats of a row that lies on it are no outliers.
_TOLERANCE = 1e-3
_NO_LEVEL = -1


class OneClass(Detector):
    """Signals drift when too many of the last instances are outliers. It reads no label."""

    def __init__(self, settings: OneClassSettings, schema: Schema) -> None:
        super().__init__()
        self._settings = settings
        self.widen(schema)
        self._window = Newest(settings.window)
        self._boundary: Boundary | None = None
        self._flags = np.empty(0, bool)
        """Which of the last instances were outliers: one fewer than a window at most."""
        self._unscored = self._spare = 0
        """Rows wait until there are enough for an alarm: one takes as long to score as fifty."""

    def widen(self, schema: Schema) -> None:
        self._nominal = np.array([f.levels is not None for f in schema.features], bool)

    def scan(self, features: Features, labels: Labels, predictions: Labels) -> Alarm | None:
        read = 0
        while read < len(labels):
            if self._boundary is None:
                read += self._window.fill(features[read:], labels[read:])
                if len(self._window) == self._settings.window:
                    self._fit()
                continue
            if self._unscored + len(labels) - read < self._spare:
                self._window.extend(features[read:], labels[read:])
                self._unscored += len(labels) - read
                break
            if self._unscored:
                self._first_excess(
                    self._boundary.excludes(self._window.features[-self._unscored :])
                )
            outliers = self._boundary.excludes(features[read : read + _ROWS_AT_ONCE])
            row = self._first_excess(outliers)
            start, read = read, read + (len(outliers) if row is None else row + 1)
            self._window.extend(features[start:read], labels[start:read])
            if row is not None:
                self._start_again()
                return Alarm(read - 1, self._settings.newest)
        return None

    def _first_excess(self, outliers: NDArray[np.bool_]) -> int | None:
        """The first of these rows to end a full window with too many outliers."""
        size, earlier = self._settings.window, len(self._flags)
        flags = np.concatenate([self._flags, outliers])
        self._flags, self._unscored = flags[1 - size :], 0
        self._spare = self._settings.newest - int(self._flags.sum())
        totals = np.append(0, flags.cumsum())
        excess = (totals[size:] - totals[:-size]) / size > self._settings.share
        return int(excess.argmax()) + size - 1 - earlier if excess.any() else None

    def _start_again(self) -> None:
        self._boundary, self._flags = None, self._flags[:0]
        self._window.keep(self._settings.newest)
        if self._settings.refit == "share":
            self._fit()

    def _fit(self) -> None:
        self._boundary = Boundary(self._window.features, self._nominal, self._settings)


class Boundary:
    """A one-class SVM with an RBF kernel, on features scaled by the rows that it is fitted to."""

    def __init__(
        self, features: Features, nominal: NDArray[np.bool_], settings: OneClassSettings
    ) -> None:
        self._numeric, self._nominal = np.flatnonzero(~nominal), np.flatnonzero(nominal)
        numbers = features[:, self._numeric]
        known = np.isfinite(numbers)
        counts = np.maximum(1, known.sum(axis=0))
        with np.errstate(all="ignore"):
            self._means = numbers.sum(axis=0, where=known) / counts
            spreads = np.sqrt(((numbers - self._means) ** 2).sum(axis=0, where=known) / counts)
        # A constant's spread is only the rounding error of its mean.
        self._spreads = np.where(spreads > 1e-12 * np.abs(self._means), spreads, 1)

        self._numbers, self._codes = self._encoded(features)
        similarities = self._similarities(features)
        svm = OneClassSVM(kernel="precomputed", nu=settings.nu, tol=_TOLERANCE).fit(similarities)
        support, self._weights = svm.support_, svm.dual_coef_[0]
        self._numbers, self._codes = self._numbers[support], self._codes[support]
        self._lowest = -float(svm.intercept_[0])
        if settings.boundary == "left-out":
            # A support vector lifts its own score, which no new row can.
            scores = similarities[:, support] @ self._weights
            scores[support] -= self._weights
            self._lowest = float(np.quantile(scores, settings.nu))

    def excludes(self, features: Features) -> NDArray[np.bool_]:
        # Unlike a matrix product, this rounds alike however many rows come at once.
        scores = (self._similarities(features) * self._weights).sum(axis=1)
        return np.asarray(scores < self._lowest - _TOLERANCE)

    def _encoded(self, features: Features) -> tuple[Features, Features]:
        with np.errstate(all="ignore"):
            scaled = (features[:, self._numeric] - self._means) / self._spreads
        codes = np.nan_to_num(features[:, self._nominal], nan=_NO_LEVEL)
        return np.where(np.isfinite(scaled), scaled, 0), codes

    def _similarities(self, features: Features) -> Features:
        """To the stored rows. Two different levels are as far apart as their one-hot codes."""
        numbers, codes = self._encoded(features)
        distances = cdist(numbers, self._numbers, "sqeuclidean")
        if nominal := len(self._nominal):
            distances += 2 * nominal * cdist(codes, self._codes, "hamming")
        return np.asarray(np.exp(-distances / max(1, len(self._numeric) + nominal)))
