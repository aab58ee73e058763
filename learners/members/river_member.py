"""A model with river's interface as a member."""

import contextlib
from typing import Any

import numpy as np

from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.learner import Features, Labels, Member, Shares, Weights, as_shares
from rhosweep.learners.peers.river_learner import RiverLearner


class RiverMember(Member):
    """It learns an instance as often as its weight says, since few such models take a weight."""

    def __init__(self, learner: RiverLearner, classes: int) -> None:
        self._learner, self._classes = learner, classes

    def predict_proba(self, features: Features) -> Shares:
        rows = len(features)
        return self.vote_then_learn(features, np.zeros(rows, np.int32), np.zeros(rows))

    def vote_then_learn(self, features: Features, labels: Labels, weights: Weights) -> Shares:
        votes = np.zeros((len(labels), self._classes))
        for row, (x, y) in enumerate(self._learner.stage(Chunk(features, labels))):
            for label, share in self._votes_on(x).items():
                votes[row, int(label)] = share
            for _ in range(1 if weights is None else round(weights[row])):
                self._learner.model.learn_one(x, y)
        return as_shares(np.nan_to_num(votes))

    def _votes_on(self, x: dict[str, Any]) -> dict[Any, float]:
        if probabilities := getattr(self._learner.model, "predict_proba_one", None):
            with contextlib.suppress(NotImplementedError):
                return dict(probabilities(x))
        label = self._learner.model.predict_one(x)
        return {} if label is None else {label: 1.0}

    def counters(self) -> dict[str, int]:
        return self._learner.counters()
