"""The one interface of all learners."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.settings import Settings

EVENT = np.dtype([("index", np.int64), ("kind", np.int32), ("member", np.int32)])
"""Something that happened to an ensemble's `member` at the instance `index`, counted from 0."""

Features = NDArray[np.float64]
Labels = NDArray[np.int32]
Weights = NDArray[np.float64] | None
"""One per instance. None weighs all with 1."""
Shares = NDArray[np.float64]
"""Instances × classes, each row with a sum of 1. The first of its highest is the prediction."""


class EventKind(IntEnum):
    WARNING = 0
    REPLACEMENT = 1
    ALARM = 2
    SUDDEN = 3
    GRADUAL = 4
    """This or `SUDDEN` follows an alarm whose pace the learner can tell."""


class Learner(ABC):
    """A classifier under test. One that pickles can be saved in mid-run and resumed."""

    def stage(self, chunk: Chunk) -> Any:
        """Put a chunk into the form that `test_then_train` takes. This is off the clock."""
        return chunk

    @abstractmethod
    def test_then_train(self, staged: Any) -> NDArray[np.int32]:
        """Predict each instance and then learn it. Return the predicted class indices."""

    def events(self) -> NDArray[np.void]:
        """All events so far, as `EVENT` records in order of index."""
        return np.empty(0, EVENT)

    def counters(self) -> dict[str, int]:
        """Sizes and work so far. `model_bytes` and `work` mean the same for every learner."""
        return {}

    def findings(self) -> dict[str, Any]:
        """What else it has learnt of the stream or of itself, as JSON. A run stores it."""
        return {}


class Predictor(Learner):
    """A learner that can also predict without learning, as a river classifier must."""

    @abstractmethod
    def predict_proba(self, features: Features) -> Shares:
        """What it would predict for each row, were that the next instance. This changes nothing."""


class Member(Predictor):
    """A learner that can serve in an ensemble. It leaves the arrays that it is given unchanged."""

    @abstractmethod
    def vote_then_learn(self, features: Features, labels: Labels, weights: Weights) -> Shares:
        """Predict each instance and then learn it with its weight, where 0 leaves it out."""

    def learn(self, features: Features, labels: Labels, weights: Weights = None) -> None:
        self.vote_then_learn(features, labels, weights)

    def choose(self, features: Features, labels: Labels | None = None) -> NDArray[np.intp]:
        """Each instance's predicted class. Given labels, each is then learnt."""
        if labels is None:
            return self.predict_proba(features).argmax(axis=1)
        return self.vote_then_learn(features, labels, None).argmax(axis=1)

    def vote_learn_and_check(
        self, features: Features, labels: Labels, weights: NDArray[np.float64]
    ) -> tuple[Shares, NDArray[np.bool_]]:
        """`vote_then_learn`, and whether each instance is still got wrong once it is learnt."""
        before, after = [], []
        for row, weight in enumerate(weights):
            one = slice(row, row + 1)
            before.append(self.vote_then_learn(features[one], labels[one], weights[one]))
            after.append(self.predict_proba(features[one]) if weight else before[-1])
        return np.concatenate(before), np.concatenate(after).argmax(axis=1) != labels

    def test_then_train(self, staged: Chunk) -> Labels:
        return self.choose(*staged).astype(np.int32)


def as_shares(votes: NDArray[Any]) -> Shares:
    """Each row scaled to a sum of 1. Where nothing has a vote, all classes get the same."""
    totals = votes @ np.ones((votes.shape[1], 1))
    silent = totals == 0
    return (votes + silent) / (totals + silent * votes.shape[1])


class LearnerSettings(Settings, ABC):
    """All parameters of one kind of learner. Importing a subclass must not import numba."""

    algorithm_version: ClassVar[int] = 1
    """Raised whenever the same settings, seed and instances start to give other predictions."""

    kind: str

    @abstractmethod
    def build(self, schema: Schema, seed: int) -> Learner:
        """A new learner, with all imports and compilation done."""

    def engine(self) -> str:
        """Names the code that runs: timings compare only where this is equal."""
        return self.kind

    def identity(self) -> dict[str, Any]:
        """All that decides the predictions besides seed and instances, as JSON."""
        parameters = self.model_dump(mode="json", by_alias=True)
        nested = {name: part.identity() for name, part in self if hasattr(part, "identity")}
        return {**parameters, **nested, "algorithm_version": self.algorithm_version}
