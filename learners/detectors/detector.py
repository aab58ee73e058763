"""The one interface of all drift detectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.learner import EVENT, EventKind, Features, Labels
from rhosweep.settings import Settings


class Alarm(NamedTuple):
    row: int
    """Its place in the arrays that were given."""
    recent: int
    """How many instances, ending with that row, the detector puts in the new concept."""
    improved: bool = False
    """Whether what changed is that the classifier got better."""


class Detector(ABC):
    """Watches instances and a classifier's predictions of them."""

    def __init__(self) -> None:
        self.seen = 0
        self._alarms: list[int] = []

    def watch(self, features: Features, labels: Labels, predictions: Labels) -> Alarm | None:
        """Read rows up to the first alarm, and none after it. An alarm resets the detector.

        How the rows are cut into calls changes nothing.
        """
        alarm = self.scan(features, labels, predictions)
        self.seen += alarm.row + 1 if alarm else len(labels)
        if alarm:
            self._alarms.append(self.seen - 1)
        return alarm

    @abstractmethod
    def scan(self, features: Features, labels: Labels, predictions: Labels) -> Alarm | None:
        """`watch`, without keeping count."""

    def widen(self, schema: Schema) -> None:  # noqa: B027
        """Take more features and classes, which follow the known ones."""

    def events(self) -> NDArray[np.void]:
        return alarm_events(self._alarms)

    def counters(self) -> dict[str, int]:
        return {"alarms": len(self._alarms)}


class DetectorSettings(Settings, ABC):
    """All parameters of one kind of detector. Importing a subclass must not import numba."""

    algorithm_version: ClassVar[int] = 1
    """Raised whenever the same settings, seed and instances start to give other alarms."""

    kind: str

    @abstractmethod
    def build(self, schema: Schema, seed: int) -> Detector:
        """A new detector, with all imports and compilation done."""

    def identity(self) -> dict[str, Any]:
        """All that decides the alarms besides seed and instances, as JSON."""
        return {**self.model_dump(mode="json"), "algorithm_version": self.algorithm_version}


def alarm_events(indices: Sequence[int]) -> NDArray[np.void]:
    """Alarms at these instances, as `EVENT` records."""
    events = np.zeros(len(indices), EVENT)
    events["index"], events["kind"] = indices, EventKind.ALARM
    return events
