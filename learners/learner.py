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


class EventKind(IntEnum):
    WARNING = 0
    REPLACEMENT = 1
    ALARM = 2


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
        return {**parameters, "algorithm_version": self.algorithm_version}
