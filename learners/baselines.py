"""Learners that ignore the features. A result means little unless it beats both."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.learner import Features, LearnerSettings, Predictor, Shares


class MajoritySettings(LearnerSettings):
    """The class seen most often so far. Of several, the one that got there first."""

    kind: Literal["majority"] = "majority"

    def build(self, schema: Schema, seed: int) -> Predictor:
        return _Majority(len(schema.classes))


class NoChangeSettings(LearnerSettings):
    """The label of the instance before."""

    kind: Literal["no-change"] = "no-change"

    def build(self, schema: Schema, seed: int) -> Predictor:
        return _NoChange(len(schema.classes))


class _NoChange(Predictor):
    def __init__(self, classes: int) -> None:
        self._last, self._classes = np.zeros(1, np.int32), classes

    def predict_proba(self, features: Features) -> Shares:
        return np.eye(1, self._classes, int(self._last[0])).repeat(len(features), axis=0)

    def test_then_train(self, chunk: Chunk) -> NDArray[np.int32]:
        labels = np.concatenate([self._last, chunk.labels])
        self._last = labels[-1:].copy()
        return labels[:-1]

    def counters(self) -> dict[str, int]:
        return {"model_bytes": self._last.nbytes}


class _Majority(Predictor):
    def __init__(self, classes: int) -> None:
        self._counts = np.zeros(classes, np.int64)
        self._leader = 0

    def predict_proba(self, features: Features) -> Shares:
        return np.eye(1, len(self._counts), self._leader).repeat(len(features), axis=0)

    def test_then_train(self, chunk: Chunk) -> NDArray[np.int32]:
        labels = chunk.labels
        added = np.bincount(labels, minlength=len(self._counts))
        # Each row's count of its own class, itself included, without a table of rows × classes.
        order, reached = np.argsort(labels, kind="stable"), np.empty(len(labels), np.int64)
        offsets = self._counts - (np.cumsum(added) - added)
        reached[order] = np.arange(1, len(labels) + 1) + np.repeat(offsets, added)
        highest = np.maximum.accumulate(np.r_[self._counts[self._leader], reached])
        # The leader is the class of the last row that raised the highest count.
        raised = np.r_[0, np.flatnonzero(np.diff(highest)) + 1]
        leaders = np.r_[self._leader, labels][raised[highest - highest[0]]].astype(np.int32)
        self._counts += added
        self._leader = int(leaders[-1])
        return leaders[:-1]

    def counters(self) -> dict[str, int]:
        return {"model_bytes": self._counts.nbytes}
