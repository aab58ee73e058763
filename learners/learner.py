"""The one interface of all learners."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.errors import InputError
from rhosweep.settings import Settings

EVENT = np.dtype([("index", np.int64), ("kind", np.int32), ("member", np.int32)])
"""Something that happened to an ensemble's `member` at the instance `index`, counted from 0."""

Features = NDArray[np.float64]
Labels = NDArray[np.int32]
Weights = NDArray[np.float64] | None
"""One per instance. None weighs all with 1."""
Shares = NDArray[np.float64]
"""Instances × classes, each row with a sum of 1. The first of its highest is the prediction."""
Row = bytes
"""One instance's features as float64. Packing a dict's values is quicker than making an array."""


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

    def learn(self, features: Features, labels: Labels, weights: Weights = None) -> None:
        """Learn the instances, and leave their arrays unchanged. Only a `Member` gets weights."""
        self.test_then_train(self.stage(Chunk(features.copy(), labels.copy())))

    def vote_on_row(self, row: Row) -> NDArray[Any]:
        """Each class's votes, on any scale. The next call may overwrite them."""
        return self.predict_proba(features_of(row))[0]

    def choice_on_row(self, row: Row, classes: int) -> int:
        """The one with most votes among the first `classes`."""
        votes = self.vote_on_row(row)
        return (votes if len(votes) == classes else votes[:classes]).argmax()  # type: ignore[return-value]

    def learn_row(self, row: Row, label: int, weight: float) -> None:
        weights = None if weight == 1 else np.array([weight], np.float64)
        self.learn(features_of(row), np.array([label], np.int32), weights)

    def widen(self, schema: Schema) -> None:
        """Take more features and classes, which follow the known ones, and forget nothing.

        Earlier instances lacked those features. One with no `levels` yet may come with any code.
        """
        raise InputError(
            f"a new feature or label has come, and {type(self).__name__} has no method widen"
        )


class Member(Predictor):
    """A learner that can serve in an ensemble. It leaves the arrays that it is given unchanged."""

    @abstractmethod
    def vote_then_learn(self, features: Features, labels: Labels, weights: Weights) -> Shares:
        """Predict each instance and then learn it with its weight, where 0 leaves it out."""

    def learn(self, features: Features, labels: Labels, weights: Weights = None) -> None:
        self.vote_then_learn(features, labels, weights)

    def test_then_train(self, staged: Chunk) -> Labels:
        return self.vote_then_learn(*staged, None).argmax(axis=1).astype(np.int32)

    # These three take members of one class, so that a class can run them all in one call.

    @staticmethod
    def choices_of(members: Sequence[Any], features: Features, labels: Labels | None) -> Labels:
        """Members × instances: the predicted class. Given labels, each instance is then learnt."""
        shares = (
            one.predict_proba(features)
            if labels is None
            else one.vote_then_learn(features, labels, None)
            for one in members
        )
        return np.array([own.argmax(axis=1) for own in shares], np.int32)

    @staticmethod
    def shares_of(members: Sequence[Any], features: Features) -> NDArray[np.float64]:
        """Members × instances × classes."""
        return np.array([member.predict_proba(features) for member in members])

    @staticmethod
    def teach_and_check(
        members: Sequence[Any], features: Features, labels: Labels, weights: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Each one's `vote_then_learn` with its line of weights, and what it then gets wrong."""
        before, after = [], []
        for member, row in np.ndindex(weights.shape):
            one, model = slice(row, row + 1), members[member]
            before.append(model.vote_then_learn(features[one], labels[one], weights[member, one]))
            after.append(model.predict_proba(features[one]) if weights[member, row] else before[-1])
        shape = (*weights.shape, -1)
        return np.reshape(before, shape), np.reshape(after, shape).argmax(axis=2) != labels


def features_of(row: Row) -> Features:
    return np.ndarray((1, len(row) // 8), np.float64, row)


def padded(array: NDArray[Any], shape: Sequence[int], filling: float = 0) -> NDArray[Any]:
    """A copy of `array` that has grown to `shape`."""
    larger = np.full(shape, filling, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


def as_shares(votes: NDArray[Any]) -> Shares:
    """Each row scaled to a sum of 1. Where nothing has a vote, all classes get the same."""
    totals = votes @ np.ones((votes.shape[1], 1))
    silent = totals == 0
    return (votes + silent) / (totals + silent * votes.shape[1])


class LearnerSettings(Settings, ABC):
    """All parameters of one kind of learner. Importing a subclass must not import numba."""

    model_config = ConfigDict(alias_generator=lambda key: {"lambda_value": "lambda"}.get(key, key))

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
