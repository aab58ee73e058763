"""The arrays through which instances enter the kernels, and votes and events leave them."""

import numpy as np
from numpy.typing import NDArray

from rhosweep.learners.forest import layout
from rhosweep.learners.learner import EVENT


class Buffers:
    """Room for `rows` instances. `chunk` and `workspaces` are the addresses that kernels take."""

    def __init__(self, rows: int, features: int, classes: int, trees: int, threads: int) -> None:
        self.features = np.empty((rows, features))
        self.labels = np.zeros(rows, np.int32)
        self.weights = np.ones(rows, np.float32)
        self._envelopes = np.empty((rows // layout.BATCH + 1, 2, features))
        # Each of a member's two detectors signals at most once per tick of its clock.
        self._events = np.empty((trees, 2 * (rows // layout.CLOCK + 1)), EVENT)
        chunk = {
            "instances": self.features.ctypes.data,
            "envelopes": self._envelopes.ctypes.data,
            "labels": self.labels.ctypes.data,
            "weights": self.weights.ctypes.data,
            "events": self._events.ctypes.data,
            "events_per_member": self._events.shape[1],
        }
        self._chunk = layout.filled_struct(layout.CHUNK, chunk)
        self.chunk = self._chunk.ctypes.data

        # The spare vectors also keep threads out of each other's cache lines.
        spare = 2 * layout.WIDEST
        self._votes = np.zeros((threads, rows * classes + spare), np.int32)
        self._scores = np.zeros((threads, 2 * (classes + spare)), np.float32)
        self._subspaces = np.zeros((threads, features + spare), np.int32)
        self._workspaces = np.zeros(threads, layout.WORKSPACE)
        owned = {"votes": self._votes, "scores": self._scores, "subspace": self._subspaces}
        for field, arrays in owned.items():
            self._workspaces[field] = [array.ctypes.data for array in arrays]
        self.workspaces = [self._workspaces[thread:].ctypes.data for thread in range(threads)]
        self.votes = self._votes[0, : rows * classes].reshape(rows, classes)

    def sum_votes(self, rows: int) -> None:
        """Add the other threads' votes to `votes`."""
        cells = rows * self.votes.shape[1]
        for others in self._votes[1:]:
            self._votes[0, :cells] += others[:cells]

    def events_of(self, counts: NDArray[np.int64]) -> NDArray[np.void]:
        """The events of the last chunk, given how many each member had."""
        return np.concatenate(
            [events[:count] for events, count in zip(self._events, counts, strict=True)]
        )
