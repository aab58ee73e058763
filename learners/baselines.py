"""Learners that ignore the features. A result means little unless it beats both."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.learner import Features, LearnerSettings, Predictor, Row, Shares, padded


class MajoritySettings(LearnerSettings):
    """The class seen most often so far. Of several, the one that got there first."""

    kind: Literal["majority"] = "majority"

    def build(self, schema: Schema, seed: int) -> Predictor:
        return _Majority(schema)


class NoChangeSettings(LearnerSettings):
    """The label of the instance before."""

    kind: Literal["no-change"] = "no-change"

    def build(self, schema: Schema, seed: int) -> Predictor:
        return _NoChange(schema)


class _Baseline(Predictor):
    def __init__(self, schema: Schema) -> None:
        self._leader, self._counts = 0, np.zeros(0, np.int64)
        self.widen(schema)

    def widen(self, schema: Schema) -> None:
        self._counts = padded(self._counts, [len(schema.classes)])

    def vote_on_row(self, row: Row) -> NDArray[Any]:
        votes = np.zeros(len(self._counts))
        votes[self._leader] = 1
        return votes

    def choice_on_row(self, row: Row, classes: int) -> int:
        return self._leader

    def predict_proba(self, features: Features) -> Shares:
        return np.tile(self.vote_on_row(b""), (len(features), 1))

    def counters(self) -> dict[str, int]:
        return {"model_bytes": self._counts.nbytes}


class _NoChange(_Baseline):
    def learn_row(self, row: Row, label: int, weight: float) -> None:
        self._leader = label

    def test_then_train(self, chunk: Chunk) -> NDArray[np.int32]:
        labels = np.append(np.int32(self._leader), chunk.labels)
        self._leader = int(labels[-1])
        return labels[:-1]


class _Majority(_Baseline):
    def learn_row(self, row: Row, label: int, weight: float) -> None:
        counts = self._counts.data  # It makes no scalars of numpy's.
        counts[label] += 1
        if counts[label] > counts[self._leader]:
            self._leader = label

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
