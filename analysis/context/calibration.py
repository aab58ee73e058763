"""Estimates with intervals, from random mixes of labelled collections."""

from typing import NamedTuple

import numpy as np

from rhosweep.analysis.context.corpus import Rows
from rhosweep.analysis.context.regression import Line, Reading, Scored
from rhosweep.analysis.context.settings import Method

_BATCHES = 200
_LARGEST_BATCH = 4_096
_NORMAL_95 = 1.96
_USUAL_DISTANCE = 3.0
"""Of a domain of Amazon or IMDb reviews from the line, in points."""


class Estimate(NamedTuple):
    """Accuracy in percent, with its 95% prediction interval."""

    accuracy: float
    low: float
    high: float
    extrapolated: bool
    """The texts are less similar to the training ones than any batch of the calibration."""


class Calibration:
    """`sources` are the rows that each labelled collection has among the `scored` documents."""

    def __init__(self, scored: Scored, sources: list[Rows]) -> None:
        self._scored, self._sources = scored, sources
        self.wholes = [scored.reading(rows) for rows in sources]
        self._batches: dict[int, list[Reading]] = {}

    def without(self, place: int) -> "Calibration":
        return Calibration(self._scored, self._sources[:place] + self._sources[place + 1 :])

    def estimate(self, reading: Reading, documents: int, method: Method) -> Estimate:
        batches = self.batches(documents)
        line = Line(batches, method)
        accuracy = float(line.predict([reading])[0])
        between_batches = np.sum(line.errors(batches) ** 2) / (len(batches) - line.parameters)
        # However many mixes there are, the line rests on only this many collections.
        leverage = (1 + line.distance(reading)) / len(self._sources)
        variance = between_batches + self._between_collections(line) * (1 + leverage)
        margin = _NORMAL_95 * float(np.sqrt(variance))
        extrapolated = reading.similarity < min(batch.similarity for batch in batches)
        low, high = max(0.0, accuracy - margin), min(100.0, accuracy + margin)
        return Estimate(accuracy, low, high, extrapolated)

    def batches(self, documents: int) -> list[Reading]:
        """Of about this size, since smaller ones are noisier and seem less similar."""
        size = min(round(2 ** (round(2 * np.log2(documents)) / 2)), _LARGEST_BATCH)
        if size not in self._batches:
            random = np.random.default_rng(size)
            mixes = (self._mix(size, random) for _ in range(_BATCHES))
            self._batches[size] = list(map(self._scored.reading, mixes))
        return self._batches[size]

    def _mix(self, size: int, random: np.random.Generator) -> Rows:
        """Mostly of one collection or two, as new texts tend to be."""
        shares = random.dirichlet(np.full(len(self._sources), 1 / len(self._sources)))
        counts = random.multinomial(size, shares)
        return np.concatenate(list(map(random.choice, self._sources, counts)))

    def _between_collections(self, line: Line) -> float:
        """The variance of a collection's own distance from the line. Sampling sets its floor.

        A line through two collections fits both, so the usual distance counts as one more.
        """
        accuracy = np.clip([whole.accuracy for whole in self.wholes], 1, 99)
        sampling = np.mean(accuracy * (100 - accuracy) / [len(rows) for rows in self._sources])
        squares = np.sum(line.errors(self.wholes) ** 2) + _USUAL_DISTANCE**2
        return float(max(sampling, squares / (max(0, len(self.wholes) - line.parameters) + 1)))
