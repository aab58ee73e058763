"""Additive experts, AddExp.D. Kolter and Maloof, ICML 2005."""

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.ensembles.ensemble import (
    Ensemble,
    choices_of,
    expert_to_prune,
    label_votes,
    normalised,
)
from rhosweep.learners.ensembles.settings import AeeSettings
from rhosweep.learners.learner import Features, Labels

_ROWS_AHEAD = 32
"""Every mistake brings an expert, and most are pruned within a few instances."""


class Aee(Ensemble):
    def __init__(self, settings: AeeSettings, schema: Schema, seed: int) -> None:
        super().__init__(settings, schema, seed)
        self._settings = settings
        self.members, self.weights = [self.new_member()], [1.0]

    def votes(self, features: Features) -> NDArray[np.float64]:
        return label_votes(choices_of(self.members, features), self.weights, self.classes)

    def advance(self, features: Features, labels: Labels) -> Labels:
        features, labels, settings = features[:_ROWS_AHEAD], labels[:_ROWS_AHEAD], self._settings
        choices, predictions = choices_of(self.members, features, labels).tolist(), []
        for row, label in enumerate(labels.tolist()):
            votes, weights = [0.0] * self.classes, []
            for own, weight in zip(choices, self.weights, strict=True):
                votes[own[row]] += weight
                weights.append(weight if own[row] == label else weight * settings.beta)
            predictions.append(votes.index(max(votes)))
            if predictions[-1] != label:
                retired = None
                if len(weights) == settings.max_experts:
                    pruned = expert_to_prune(weights, settings.pruning)
                    retired = self.members.pop(pruned)
                    del weights[pruned], choices[pruned]
                self.members.append(self.new_member(retired))
                rest = choices_of(self.members[-1:], features[row:], labels[row:])
                choices.append([0] * row + rest[0].tolist())
                weights.append(settings.gamma)  # The weights had a sum of 1.
            self.weights = normalised(weights)
        return np.array(predictions, np.int32)
