"""The vote of the five learners, and when they are fitted again."""

import pickle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.seeds import part_seed
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.baselines import MajoritySettings
from rhosweep.learners.detectors.newest import Newest
from rhosweep.learners.ensembles.block.attribution import Attribution, Block
from rhosweep.learners.ensembles.block.committee import NAMES, Committee
from rhosweep.learners.ensembles.block.monitor import BlockMonitor
from rhosweep.learners.ensembles.block.preparation import Imputer
from rhosweep.learners.ensembles.settings import BlockEnsembleSettings
from rhosweep.learners.learner import (
    EVENT,
    EventKind,
    Features,
    Labels,
    Predictor,
    Shares,
    as_shares,
)


class BlockEnsemble(Predictor):
    """Until the first training set is whole, it predicts the majority class."""

    def __init__(self, settings: BlockEnsembleSettings, schema: Schema, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._majority = MajoritySettings().build(schema, seed)
        self._committee: Committee | None = None
        self._imputer = Imputer()
        self._block, self._training = Newest(settings.warm_up), Newest(settings.max_rows)
        self._monitor = BlockMonitor(settings.block, settings.deviations, settings.mode == "online")
        self._attribution = Attribution()
        self._seen = self._fits = self._right_in_block = 0
        self._drift_in_block: tuple[int, EventKind] | None = None
        self._events: list[tuple[int, int, int]] = []
        self._lately_right = np.zeros((len(NAMES), 0), bool)
        self._weights = np.zeros((len(NAMES), 1))
        # Of each member, and then of their vote.
        self._right, self._squared_errors = np.zeros((2, len(NAMES) + 1))
        self.widen(schema)

    def widen(self, schema: Schema) -> None:
        self._nominal = np.array([f.levels is not None for f in schema.features], bool)
        self._classes, self._attribution.features = len(schema.classes), schema.features
        self._majority.widen(schema)
        self._imputer.widen(self._nominal)

    def predict_proba(self, features: Features) -> Shares:
        if self._committee is None:
            return self._majority.predict_proba(features)
        shares = self._committee.shares(self._treated(_finite(features)), self._classes)
        return _vote(shares, self._weights)

    def test_then_train(self, staged: Chunk) -> Labels:
        features, labels = _finite(staged.features), staged.labels
        predictions, done = np.empty(len(labels), np.int32), 0
        while done < len(labels):
            part = slice(done, done + self._block.fill(features[done:], labels[done:]))
            predictions[part] = self._test(features[part], labels[part])
            done, self._seen = part.stop, self._seen + part.stop - done
            if len(self._block) == self._block.size:
                self._close_block()
        return predictions

    def _treated(self, features: Features) -> Features:
        return self._imputer.filled(features) if self._settings.missing == "impute" else features

    def _test(self, features: Features, labels: Labels) -> Labels:
        if self._committee is None:
            return self._majority.test_then_train(Chunk(features, labels))
        shares = self._committee.shares(self._treated(features), self._classes)
        vote = _vote(shares, self._weigh(shares.argmax(axis=2) == labels))
        shares = np.concatenate([shares, vote[None]])
        right = np.sum(shares.argmax(axis=2) == labels, axis=1)
        errors = (1 - shares[:, np.arange(len(labels)), labels]) ** 2
        self._right += right
        self._squared_errors += errors.sum(axis=1)
        self._right_in_block += int(right[-1])
        if drift := self._monitor.watch(errors[-1]):
            index, pace = self._drift_in_block = self._seen + drift[0], drift[1]
            self._events += [(index, EventKind.ALARM, 0), (index, pace, 0)]
        return vote.argmax(axis=1).astype(np.int32)

    def _weigh(self, right: NDArray[np.bool_]) -> NDArray[Any]:
        """Each member's weight on each instance: how often it has lately been right."""
        window, known = self._settings.weight_window, self._lately_right.shape[1]
        history = np.hstack([self._lately_right, right])
        self._lately_right = history[:, -window:]
        sums = np.cumsum(np.pad(history, ((0, 0), (1, 0))), axis=1)
        ends = np.arange(known, history.shape[1] + 1)
        lately = sums[:, ends] - sums[:, np.maximum(ends - window, 0)]
        weights = lately[:, :-1] if self._settings.mode == "online" else self._weights
        if self._settings.mode == "online" or len(self._block) == self._block.size:
            self._weights = lately[:, -1:]
        return weights

    def _close_block(self) -> None:
        features, labels, settings = self._block.features, self._block.labels, self._settings
        self._block = Newest(settings.block)
        if self._committee:
            block = Block(features, labels, 100 * self._right_in_block / len(labels))
            self._attribution.add(block, self._drift_in_block)
            self._right_in_block, self._drift_in_block = 0, None
        self._imputer.observe(features)
        if self._committee and settings.retraining == "never":
            return
        complete = ~np.isnan(features).any(axis=1)
        if settings.missing == "drop":
            features, labels = features[complete], labels[complete]
        features = self._treated(features)
        if settings.retraining == "cumulative":
            self._training.extend(features, labels)
            features, labels = self._training.features, self._training.labels
        self._fits += 1
        seed = part_seed(self._seed, self._fits) % 2**31
        self._committee = Committee(features, labels, self._nominal, settings.trees, seed)

    def events(self) -> NDArray[np.void]:
        return np.array(self._events, EVENT)

    def counters(self) -> dict[str, int]:
        kinds = [kind for _, kind, _ in self._events]
        return {
            "model_bytes": len(pickle.dumps(self._committee)) + self._training.features.nbytes,
            "fits": self._fits,
            "alarms": kinds.count(EventKind.ALARM),
            "sudden_drifts": kinds.count(EventKind.SUDDEN),
            "gradual_drifts": kinds.count(EventKind.GRADUAL),
        }

    def findings(self) -> dict[str, Any]:
        if (voted := self._seen - self._settings.warm_up) <= 0:
            return {}
        names = (*NAMES, "ensemble")
        return {
            "accuracy": dict(zip(names, (100 * self._right / voted).tolist(), strict=True)),
            "error": dict(zip(names, (self._squared_errors / voted).tolist(), strict=True)),
            "drifts": self._attribution.drifts,
        }


def _finite(features: Features) -> Features:
    return np.where(np.isinf(features), np.nan, features)


def _vote(shares: NDArray[np.float64], weights: NDArray[Any]) -> Shares:
    """Where no member has been right yet, all weigh the same."""
    weights = weights + ~weights.any(axis=0)
    return as_shares(np.sum(shares * weights[..., None], axis=0))
