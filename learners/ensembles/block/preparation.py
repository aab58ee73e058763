"""From a stream's instances to what batch learners read."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from rhosweep.learners.learner import Features, padded

_MOST_LEVELS = 100
_FARTHEST = 1e6
"""In standard deviations. scikit-learn's trees take float32."""


class Imputer:
    """The mean or the mode of the values that were observed so far."""

    def __init__(self) -> None:
        self._usual, self._observed = np.zeros(0), np.zeros(0)
        self._levels: dict[int, Counter[float]] = {}

    def widen(self, nominal: NDArray[np.bool_]) -> None:
        self._usual = padded(self._usual, nominal.shape, np.nan)
        self._observed = padded(self._observed, nominal.shape)
        self._levels = {at: Counter() for at in np.flatnonzero(nominal).tolist()} | self._levels

    def filled(self, features: Features) -> Features:
        return np.where(np.isnan(features), self._usual, features)

    def observe(self, features: Features) -> None:
        before, usual = self._observed, self._usual
        self._observed = before + np.sum(~np.isnan(features), axis=0)
        total = np.where(self._observed > 0, self._observed, np.nan)
        self._usual = np.nan_to_num(usual) * (before / total) + np.nansum(features / total, axis=0)
        for column, counts in self._levels.items():
            values = features[:, column]
            arrived = values[~np.isnan(values)].tolist()
            counts.update(arrived)
            # Only a level that came can overtake the mode, and there may be millions of others.
            rivals = [usual[column], *arrived]
            self._usual[column] = max(rivals, key=counts.__getitem__)


class Encoder:
    """Numbers standardised, and the commonest levels one-hot, as in a training set."""

    def __init__(self, training: Features, nominal: NDArray[np.bool_]) -> None:
        self._numeric = np.flatnonzero(~nominal & ~np.isnan(training).all(axis=0))
        numbers = training[:, self._numeric]
        # Squares of values as large as 1e200 must not overflow.
        self._unit = np.fmax.reduce(np.abs(numbers), axis=0, initial=np.finfo(float).tiny)
        self._mean = np.nanmean(numbers / self._unit, axis=0)
        spread = np.nanstd(numbers / self._unit, axis=0)
        self._spread = np.where(spread > 1e-14, spread, np.inf)
        self._levels = {
            int(at): commonest(training[:, at], _MOST_LEVELS) for at in np.flatnonzero(nominal)
        }

    def encoded(self, features: Features) -> Features:
        """A missing number stays NaN, and a missing level has zeros only."""
        with np.errstate(over="ignore", invalid="ignore"):
            numbers = (features[:, self._numeric] / self._unit - self._mean) / self._spread
        hot = [features[:, [column]] == levels for column, levels in self._levels.items()]
        return np.hstack([numbers.clip(-_FARTHEST, _FARTHEST), *hot])


def commonest(values: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:most]]
