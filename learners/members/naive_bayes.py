"""Naive Bayes: the root of a tree that never splits, times a multinomial over counts."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point
from rhosweep.data_gen.schema import Schema
from rhosweep.errors import InputError
from rhosweep.learners.learner import Features, Labels, Member, Shares, Weights, as_shares, padded
from rhosweep.learners.members.arrays import INDICES, LESSON, MATRIX, REALS, lesson_of
from rhosweep.learners.members.settings import HoeffdingTreeSettings, NaiveBayesSettings
from rhosweep.learners.members.tree import HoeffdingTree

# At its memory limit a root would drop its statistics, and only count classes.
_ROOT = HoeffdingTreeSettings(max_depth=0, leaf_prediction="naive-bayes", tree_memory_mib=2000)
_LEAST_SHARE = 1e-8
"""Below the resolution of a tree's votes. Without it, a rounded share would overrule any text."""
_NO_FAULT = -1


def naive_bayes(settings: NaiveBayesSettings, schema: Schema) -> Member:
    if settings.likelihood == "multinomial" or _are_counts(settings, schema).any():
        return _Multinomial(settings, schema)
    return HoeffdingTree(_ROOT, schema)


def _are_counts(settings: NaiveBayesSettings, schema: Schema) -> NDArray[np.bool_]:
    if settings.likelihood == "multinomial":
        return np.array([feature.levels is None for feature in schema.features], bool)
    words = np.array([feature.counts_words for feature in schema.features], bool)
    return words & (settings.likelihood == "auto")


class _Multinomial(Member):
    def __init__(self, settings: NaiveBayesSettings, schema: Schema) -> None:
        self._settings, self._counts, self._totals = settings, np.zeros((0, 0)), np.zeros(0)
        # It gives the classes' prior shares, even where it has no feature.
        self._root = HoeffdingTree(_ROOT, self._take_counts(schema))
        _weigh_counts()

    def widen(self, schema: Schema) -> None:
        self._root.widen(self._take_counts(schema))

    def _take_counts(self, schema: Schema) -> Schema:
        """Make room for the features that are counts. Return a schema of the others."""
        self._features, counted = schema.features, _are_counts(self._settings, schema)
        self._counted, self._others = np.flatnonzero(counted), np.flatnonzero(~counted)
        shape = len(self._counted), len(schema.classes)
        added = padded(np.zeros_like(self._counts), shape, self._settings.smoothing)
        self._counts = padded(self._counts, shape) + added
        self._totals = padded(self._totals, shape[1:]) + added.sum(axis=0)
        return replace(schema, features=tuple(schema.features[at] for at in self._others.tolist()))

    def predict_proba(self, features: Features) -> Shares:
        evidence = self._evidence(features, None, None)
        return _product(self._root.predict_proba(features[:, self._others]), evidence)

    def vote_then_learn(self, features: Features, labels: Labels, weights: Weights) -> Shares:
        shares = self._root.vote_then_learn(features[:, self._others], labels, weights)
        return _product(shares, self._evidence(features, labels, weights))

    def _evidence(self, features: Features, labels: Labels | None, weights: Weights) -> Shares:
        evidence = np.zeros((len(features), len(self._totals)))
        lesson = lesson_of(features, labels, weights)
        fault = _weigh_counts()(*lesson, self._counted, self._counts, self._totals, evidence)
        if fault != _NO_FAULT:
            raise InputError(
                f"feature {self._features[fault].name!r} has a negative value, so it is no count: "
                'leave likelihood at "auto"'
            )
        return evidence

    def counters(self) -> dict[str, int]:
        return {"model_bytes": self._root.counters()["model_bytes"] + self._counts.nbytes}


def _product(shares: Shares, log_evidence: Shares) -> Shares:
    scores = np.log(shares + _LEAST_SHARE) + log_evidence
    return as_shares(np.exp(scores - scores.max(axis=1, keepdims=True)))


@entry_point(*LESSON, INDICES, MATRIX, REALS, MATRIX)
def _weigh_counts(
    features: Features,
    labels: Labels,
    weights: NDArray[np.float64],
    columns: NDArray[np.int64],
    counts: NDArray[np.float64],
    totals: NDArray[np.float64],
    evidence: NDArray[np.float64],
) -> int:
    """Add each row's log-likelihoods to `evidence` and learn it. Return a negative column."""
    for row in range(len(features)):
        length = 0.0
        for word in range(len(columns)):
            count = features[row, columns[word]]
            if count == 0 or not abs(count) < math.inf:
                continue
            if count < 0:
                return columns[word]
            length += count
            for label in range(len(totals)):
                evidence[row, label] += count * math.log(counts[word, label] / totals[label])
            counts[word, labels[row]] += weights[row] * count
        totals[labels[row]] += weights[row] * length
    return _NO_FAULT
