"""A classifier's accuracy as a straight line in what can be seen without labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhosweep.analysis.context.classifiers import Guesses
from rhosweep.analysis.context.corpus import Corpus, Rows
from rhosweep.analysis.context.indices import Words, first_level, similarity
from rhosweep.analysis.context.settings import Method

SIGNALS: dict[Method, tuple[str, ...]] = {
    "similarity": ("similarity",),
    "confidence": ("confidence",),
    "both": ("similarity", "confidence"),
    "mean": (),
}


class Reading(NamedTuple):
    """Of one batch of documents."""

    similarity: float
    confidence: float
    accuracy: float = np.nan
    """In percent."""


class Scored:
    """Labelled documents that a classifier has not learnt from, and its guesses at them."""

    def __init__(self, corpus: Corpus, guesses: Guesses, train_words: Words) -> None:
        self._sets = corpus.word_sets
        self._known = {column for column, term in enumerate(corpus.terms) if term in train_words}
        self._confidence = guesses.confidence
        self._correct = guesses.labels == corpus.labels

    def reading(self, rows: Rows) -> Reading:
        shared = similarity([self._known], [first_level(self._sets[rows]).tolist()])
        confidence, accuracy = self._confidence[rows].mean(), 100 * self._correct[rows].mean()
        return Reading(shared or 0.0, float(confidence), float(accuracy))


class Line:
    """Least squares. A signal that never varies gets no weight."""

    def __init__(self, readings: Sequence[Reading], method: Method) -> None:
        self.readings, self._signals = readings, SIGNALS[method]
        self.parameters = 1 + len(self._signals)
        signals, accuracy = self._matrix(readings), np.array([r.accuracy for r in readings])
        self._centre, self._mean = signals.mean(axis=0), accuracy.mean()
        centred = (signals - self._centre).round(12)
        self._inverse = np.linalg.pinv(centred.T @ centred)
        self.slopes = self._inverse @ centred.T @ (accuracy - self._mean)

    def predict(self, readings: Sequence[Reading]) -> NDArray[np.float64]:
        return np.clip(self._mean + (self._matrix(readings) - self._centre) @ self.slopes, 0, 100)

    def errors(self, readings: Sequence[Reading]) -> NDArray[np.float64]:
        return self.predict(readings) - [reading.accuracy for reading in readings]

    def distance(self, reading: Reading) -> float:
        """The squared Mahalanobis distance from the readings that made the line."""
        offset = self._matrix([reading])[0] - self._centre
        return float(len(self.readings) * offset @ self._inverse @ offset)

    def _matrix(self, readings: Sequence[Reading]) -> NDArray[np.float64]:
        return np.array([[getattr(r, signal) for signal in self._signals] for r in readings], float)
