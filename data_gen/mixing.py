"""Which concept each instance of a drifting stream comes from.

An instance's stage is the number of drifts behind it. Stages go through the concepts in a cycle.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.generators.base import Features, Fill, Labels
from rhosweep.data_gen.generators.java_random import JavaRandom
from rhosweep.data_gen.stream import Drift

# This many widths from its centre, a sigmoid is within 2**-53 of 0 or 1: finer than any draw.
_REACH = 10


class Stages(Protocol):
    def take(self, rows: int) -> NDArray[np.int64]:
        """The stages of the next `rows` instances."""


class TimedStages:
    """Every drift follows the stream's own row count, so drifts that overlap stay in place."""

    def __init__(self, drifts: Sequence[Drift], seed: int) -> None:
        self._positions = np.array([drift.position for drift in drifts])
        self._widths = np.array([drift.width for drift in drifts])
        self._random = JavaRandom(seed)
        self._taken = 0

    def take(self, rows: int) -> NDArray[np.int64]:
        draws = self._random.uniforms(rows)
        centres = self._positions - self._taken
        self._taken += rows
        begins = (centres - _REACH * self._widths).clip(0, rows)
        ends = (centres + _REACH * self._widths).clip(0, rows)
        stages = np.searchsorted(np.minimum.accumulate(ends[::-1])[::-1], np.arange(rows), "right")
        for index in np.flatnonzero(begins < ends):
            near = slice(begins[index], ends[index])
            offsets = np.arange(near.start, near.stop) + 0.5 - centres[index]
            passed = _passed(draws[near], offsets, self._widths[index])
            stages[near] = np.maximum(stages[near], passed * (index + 1))
        return stages


class NestedStages:
    """MOA's ConceptDriftStreams, one inside the other: each counts only the rows that reach it."""

    def __init__(self, drifts: Sequence[Drift], seed: int) -> None:
        self._gaps = np.diff([drift.position for drift in drifts], prepend=0)
        self._widths = [drift.width for drift in drifts]
        self._randoms = [JavaRandom(seed) for _ in drifts]
        self._taken = [0] * len(drifts)

    def take(self, rows: int) -> NDArray[np.int64]:
        stages = np.zeros(rows, np.int64)
        reaching = np.arange(rows)
        for index, random in enumerate(self._randoms):
            if not (count := len(reaching)):
                break
            offsets = np.arange(1, count + 1) + (self._taken[index] - self._gaps[index])
            self._taken[index] += count
            reaching = reaching[_passed(random.uniforms(count), offsets, self._widths[index])]
            stages[reaching] = index + 1
        return stages


def _passed(
    draws: NDArray[np.float64], offsets: NDArray[np.number], width: int
) -> NDArray[np.bool]:
    """Which rows, at these offsets from a drift's centre, take the newer concept."""
    if not width:
        return offsets > 0
    return draws <= 1 / (1 + np.exp(-4 * (offsets / width).clip(-_REACH, _REACH)))


def mixture(concepts: Sequence[Fill], stages: Stages) -> Fill:
    """A generator that takes each instance from the concept of its stage. The others wait."""

    def fill(features: Features, labels: Labels) -> None:
        sources = stages.take(len(labels)) % len(concepts)
        counts = np.bincount(sources)
        for source in np.flatnonzero(counts).tolist():
            if counts[source] == len(labels):
                concepts[source](features, labels)
            else:
                rows = np.flatnonzero(sources == source)
                part = np.empty((len(rows), features.shape[1])), np.empty(len(rows), np.int32)
                concepts[source](*part)
                features[rows], labels[rows] = part

    return fill
