"""The sliding-window random-forest detector. Abdul Razak et al., Frontiers in AI 5, 2022."""

import math

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.seeds import part_seed
from rhosweep.learners.detectors.detector import Alarm, Detector
from rhosweep.learners.detectors.kernels import batch_forest
from rhosweep.learners.detectors.newest import Newest
from rhosweep.learners.detectors.settings import WindowForestSettings
from rhosweep.learners.learner import Features, Labels


class WindowForest(Detector):
    """Signals drift when a forest of a window's older part fails on its newest share."""

    def __init__(self, settings: WindowForestSettings, seed: int) -> None:
        super().__init__()
        self._settings, self._seed = settings, seed
        self._window = Newest(settings.window)
        self._fits = 0
        self._scores, self._sum_of_scores = 0, 0.0
        """Since the last drift."""
        batch_forest.vote()

    def scan(self, features: Features, labels: Labels, predictions: Labels) -> Alarm | None:
        settings, read = self._settings, 0
        while read < len(labels):
            read += self._window.fill(features[read:], labels[read:])
            if len(self._window) < settings.window:
                break
            drifted = self._judge(self._score())
            few_stay = drifted == (settings.removal == "swapped")
            self._window.keep(settings.newest if few_stay else settings.window - settings.newest)
            if drifted:
                return Alarm(read - 1, len(self._window))
        return None

    def _score(self) -> float:
        settings = self._settings
        self._fits += 1
        # Only the window's own classes cost time, however many the stream has.
        classes, labels = np.unique(self._window.labels, return_inverse=True)
        shares = batch_forest.held_out_shares(
            self._window.features,
            labels[: -settings.newest],
            settings.trees,
            settings.max_depth,
            settings.min_leaf,
            part_seed(self._seed, self._fits),
        )
        of_all_classes = np.zeros((settings.newest, len(classes)))
        of_all_classes[:, : shares.shape[1]] = shares
        return SCORES[settings.score](labels[-settings.newest :], of_all_classes)

    def _judge(self, score: float) -> bool:
        if math.isnan(score):
            return False
        threshold = self._settings.threshold
        if self._has_fallen(score) if threshold == "adaptive" else score < threshold:
            self._scores, self._sum_of_scores = 0, 0.0
            return True
        self._scores += 1
        self._sum_of_scores += score
        return False

    def _has_fallen(self, score: float) -> bool:
        """By the margin, and by more than chance: a score of 75 instances is off by up to 0.06."""
        if not (earlier := self._scores):
            return False
        pooled = (self._sum_of_scores + score) / (earlier + 1)
        error = math.sqrt(pooled * (1 - pooled) * (1 + 1 / earlier) / self._settings.newest)
        fall = self._sum_of_scores / earlier - score
        return fall > max(self._settings.margin, self._settings.standard_errors * error)


def _accuracy(labels: NDArray[np.int64], shares: NDArray[np.float64]) -> float:
    return np.count_nonzero(shares.argmax(axis=1) == labels) / len(labels)


def _f1(labels: NDArray[np.int64], shares: NDArray[np.float64]) -> float:
    """The mean over the classes that occur as a label or a prediction."""
    classes = np.arange(shares.shape[1])[:, None]
    actual, predicted = labels == classes, shares.argmax(axis=1) == classes
    either = actual.sum(axis=1) + predicted.sum(axis=1)
    return float(np.mean(2 * (actual & predicted).sum(axis=1)[either > 0] / either[either > 0]))


def _auc(labels: NDArray[np.int64], shares: NDArray[np.float64]) -> float:
    """The mean over the classes of each against the rest. NaN if there is only one."""
    if len(classes := np.unique(labels)) < 2:
        return math.nan
    areas = []
    for label in classes:
        own, others = shares[labels == label, label], np.sort(shares[labels != label, label])
        beaten = others.searchsorted(own, "left") + others.searchsorted(own, "right")
        areas.append(beaten.mean() / (2 * len(others)))
    return float(np.mean(areas))


SCORES = {"accuracy": _accuracy, "f1": _f1, "auc": _auc}
