"""Any learner paired with any detector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.seeds import part_seed
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.detectors.detector import Alarm, alarm_events
from rhosweep.learners.detectors.newest import Newest
from rhosweep.learners.detectors.wrapper_settings import WithDetectorSettings
from rhosweep.learners.learner import Features, Labels, Predictor, Row, Shares, features_of
from rhosweep.learners.nested import as_predictor

_FEWEST_ROWS_AHEAD = 32
_AGE_PER_ROW_AHEAD = 8


class WatchedLearner(Predictor):
    """The classifier runs a slice ahead of the detector, so that both work on arrays.

    An alarm discards the classifier, and so whatever it had learnt beyond the alarm. Slices grow
    with its age, which keeps that waste to a small share of the work.
    """

    def __init__(self, settings: WithDetectorSettings, schema: Schema, seed: int) -> None:
        self._settings, self._schema, self._seed = settings, schema, seed
        self._classifier = settings.base.build(schema, seed)
        self._detector = settings.detector.build(schema, part_seed(seed, "detector"))
        self._newest = Newest(settings.max_replay)
        self._resets: list[int] = []

    def test_then_train(self, chunk: Chunk) -> NDArray[np.int32]:
        predictions = np.empty(len(chunk.labels), np.int32)
        done = remembered = 0
        while done < len(predictions):
            age = self._detector.seen - (self._resets[-1] if self._resets else 0)
            ahead = slice(done, done + max(_FEWEST_ROWS_AHEAD, age // _AGE_PER_ROW_AHEAD))
            features, labels = chunk.features[ahead], chunk.labels[ahead]
            predictions[ahead] = self._run_classifier(features, labels)
            alarm = self._first_reset(features, labels, predictions[ahead])
            done += alarm.row + 1 if alarm else len(labels)
            if alarm:
                self._newest.extend(chunk.features[remembered:done], chunk.labels[remembered:done])
                remembered = done
                self._reset(alarm)
        self._newest.extend(chunk.features[remembered:], chunk.labels[remembered:])
        return predictions

    def predict_proba(self, features: Features) -> Shares:
        return as_predictor(self._classifier).predict_proba(features)

    def vote_on_row(self, row: Row) -> NDArray[Any]:
        return as_predictor(self._classifier).vote_on_row(row)

    def learn_row(self, row: Row, label: int, weight: float) -> None:
        classifier, features = as_predictor(self._classifier), features_of(row)
        pair = np.array([[label], [classifier.vote_on_row(row).argmax()]], np.int32)
        classifier.learn_row(row, label, weight)
        self._newest.extend(features, pair[0])
        if alarm := self._first_reset(features, pair[0], pair[1]):
            self._reset(alarm)

    def widen(self, schema: Schema) -> None:
        as_predictor(self._classifier).widen(schema)
        self._detector.widen(schema)
        self._schema = schema

    def events(self) -> NDArray[np.void]:
        return alarm_events(self._resets)

    def counters(self) -> dict[str, int]:
        counters = {
            "alarms": len(self._resets),
            "improvements": self._detector.counters()["alarms"] - len(self._resets),
        }
        if size := self._classifier.counters().get("model_bytes"):
            counters["model_bytes"] = size + self._newest.features.nbytes
        return counters

    def _run_classifier(self, features: Features, labels: Labels) -> Labels:
        chunk = Chunk(features.copy(), labels.copy())  # The classifier may change them.
        return self._classifier.test_then_train(self._classifier.stage(chunk))

    def _first_reset(self, features: Features, labels: Labels, predictions: Labels) -> Alarm | None:
        read = 0
        while alarm := self._detector.watch(features[read:], labels[read:], predictions[read:]):
            if not alarm.improved or self._settings.on_improvement == "reset":
                return alarm._replace(row=read + alarm.row)
            read += alarm.row + 1
        return None

    def _reset(self, alarm: Alarm) -> None:
        self._resets.append(self._detector.seen - 1)
        seed = part_seed(self._seed, len(self._resets)) % 2**31
        self._classifier = self._settings.base.build(self._schema, seed)
        if count := min(max(alarm.recent, self._settings.min_replay), len(self._newest)):
            self._run_classifier(self._newest.features[-count:], self._newest.labels[-count:])
