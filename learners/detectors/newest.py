"""A sliding window of instances."""

import numpy as np

from rhosweep.learners.detectors.detector import Classes, Features


class Newest:
    """The last `size` instances, oldest first. A feature that comes late was missing before."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.features: Features = np.empty((0, 0))
        self.labels: Classes = np.empty(0, np.int32)

    def __len__(self) -> int:
        return len(self.labels)

    def extend(self, features: Features, labels: Classes) -> None:
        if new := features.shape[1] - self.features.shape[1]:
            self.features = np.pad(self.features, ((0, 0), (0, new)), constant_values=np.nan)
        first = max(0, len(labels) - self.size)
        self.keep(self.size - len(labels[first:]))
        self.features = np.concatenate([self.features, features[first:]])
        self.labels = np.concatenate([self.labels, labels[first:]])

    def fill(self, features: Features, labels: Classes) -> int:
        """Take the first of these instances until the window is full. Return how many."""
        taken = min(len(labels), self.size - len(self))
        self.extend(features[:taken], labels[:taken])
        return taken

    def keep(self, count: int) -> None:
        """Forget all but the newest `count`."""
        first = max(0, len(self) - count)
        self.features, self.labels = self.features[first:], self.labels[first:]
