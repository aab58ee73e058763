"""A sliding window of instances."""

import numpy as np

from rhosweep.learners.learner import Features, Labels, padded


class Newest:
    """The last `size` instances, oldest first. A feature that comes late was missing before."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._features: Features = np.empty((0, 0))
        self._labels: Labels = np.empty(0, np.int32)
        self._start = self._stop = 0

    def __len__(self) -> int:
        return self._stop - self._start

    @property
    def features(self) -> Features:
        return self._features[self._start : self._stop]

    @property
    def labels(self) -> Labels:
        return self._labels[self._start : self._stop]

    def extend(self, features: Features, labels: Labels) -> None:
        count, width = features.shape
        if count > self.size:
            return self.extend(features[count - self.size :], labels[count - self.size :])
        self.keep(self.size - count)
        if self._stop + count > len(self._labels) or width > self._features.shape[1]:
            self._move(2 * (len(self) + count), width)
        added, self._stop = slice(self._stop, self._stop + count), self._stop + count
        self._features[added], self._labels[added] = features, labels

    def fill(self, features: Features, labels: Labels) -> int:
        """Take the first of these instances until the window is full. Return how many."""
        taken = min(len(labels), self.size - len(self))
        self.extend(features[:taken], labels[:taken])
        return taken

    def keep(self, count: int) -> None:
        """Forget all but the newest `count`."""
        self._start = max(self._start, self._stop - count)

    def _move(self, rows: int, width: int) -> None:
        features, labels = padded(self.features, (rows, width), np.nan), padded(self.labels, [rows])
        self._features, self._labels, self._start, self._stop = features, labels, 0, len(self)
