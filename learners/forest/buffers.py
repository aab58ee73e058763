"""The arrays through which instances enter the kernels, and votes and events leave them."""

import numpy as np
from numpy.typing import NDArray

from rhosweep.learners.forest import layout
from rhosweep.learners.learner import EVENT


class Buffers:
    """Room for `rows` instances. `chunk` and `workspaces` are the addresses that kernels take."""

    def __init__(
        self, rows: int, features: int, classes: int, trees: int, thresholds: int, threads: int
    ) -> None:
        self.features = np.empty((rows, features))
        self.labels = np.zeros(rows, np.int32)
        self.weights = np.ones(rows, np.float32)
        self._gaps = np.empty(rows, np.int32)
        self._envelopes = np.empty((rows // layout.BATCH + 1, 2, features))
        # Each of a member's two detectors signals at most once per tick of its clock.
        self._events = np.empty((trees, 2 * (rows // layout.CLOCK + 1)), EVENT)
        chunk = {
            "instances": self.features.ctypes.data,
            "envelopes": self._envelopes.ctypes.data,
            "gaps": self._gaps.ctypes.data,
            "labels": self.labels.ctypes.data,
            "weights": self.weights.ctypes.data,
            "events": self._events.ctypes.data,
            "capacity": rows + layout.WIDE,
            "events_per_member": self._events.shape[1],
        }
        self._chunk = layout.filled_struct(layout.CHUNK, chunk)
        self.chunk = self._chunk.ctypes.data

        self._votes = np.zeros((threads, classes, rows + layout.WIDE), np.int32)
        self.votes = self._votes[0, :, :rows].T
        self._workspaces = np.zeros(threads, layout.WORKSPACE)
        self._workspaces["votes"] = [votes.ctypes.data for votes in self._votes]
        self._scratch: list[NDArray[np.int32]] = []
        for field in ("scores", "evidence", "zeros"):
            self._workspaces[field] = self._one_per_thread(classes)
        for field in ("values", "level_rows", "shown", "subspace"):
            self._workspaces[field] = self._one_per_thread(2 * features)
        below = (classes + 1) * (thresholds + 3) * layout.GROUP
        self._workspaces["below"] = self._one_per_thread(below)
        lessons = self._workspaces["lesson"]
        lessons["ballots"] = self._one_per_thread(classes * layout.BALLOT_STRIDE)
        lessons["voting"] = True
        self.wrong_after = lessons["wrong_after"][0]
        """Of the latest batch that the first thread taught a tree, where the weight was not 0."""
        self.workspaces = [self._workspaces[thread:].ctypes.data for thread in range(threads)]

    def _one_per_thread(self, words: int) -> list[int]:
        # Spare words take vectors that overshoot, and keep threads off each other's cache lines.
        self._scratch.append(np.zeros((len(self._workspaces), words + 32), np.int32))
        return [array.ctypes.data for array in self._scratch[-1]]

    def sum_votes(self, rows: int) -> None:
        """Add the other threads' votes to `votes`."""
        for others in self._votes[1:]:
            self._votes[0, :, :rows] += others[:, :rows]

    def events_of(self, counts: NDArray[np.int64]) -> NDArray[np.void]:
        """The events of the last chunk, given how many each member had."""
        return np.concatenate(
            [events[:count] for events, count in zip(self._events, counts, strict=True)]
        )
