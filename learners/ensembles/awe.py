"""The accuracy-weighted ensemble. Wang, Fan, Yu and Han, KDD 2003."""

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.newest import Newest
from rhosweep.learners.ensembles.ensemble import Ensemble
from rhosweep.learners.ensembles.settings import AweSettings
from rhosweep.learners.learner import Features, Labels, Member, Shares, as_shares


class Awe(Ensemble):
    """`members` are in order of weight. Only the first few have one, and vote."""

    def __init__(self, settings: AweSettings, schema: Schema, seed: int) -> None:
        super().__init__(settings, schema, seed)
        self._settings, self._block = settings, Newest(settings.block)
        self.weights: list[float] = []
        self.new_member()  # Loads its kernels off the clock.

    def predict_proba(self, features: Features) -> Shares:
        votes = np.zeros((len(features), self.classes))
        for model, weight in zip(self.members, self.weights, strict=False):
            if weight:
                votes += weight * model.predict_proba(features)
        return as_shares(votes)

    def advance(self, features: Features, labels: Labels) -> Labels:
        shares = self.predict_proba(features[: self._block.fill(features, labels)])
        if len(self._block) == self._block.size:
            self._weigh_and_add(self._block.features, self._block.labels)
            self._block.keep(0)
        return shares.argmax(axis=1).astype(np.int32)

    def _weigh_and_add(self, features: Features, labels: Labels) -> None:
        settings = self._settings
        errors = [self._cross_validated_error(features, labels)]
        errors += [_errors(model, features, labels).mean() for model in self.members]
        models = [self._fitted(features, labels), *self.members]
        best = np.argsort(errors, kind="stable")[: settings.kept]
        self.members = [models[at] for at in best]
        priors = np.bincount(labels) / len(labels)
        error_of_chance = float(np.sum(priors * (1 - priors) ** 2))
        weights = [max(0.0, error_of_chance - errors[at]) for at in best[: settings.voters]]
        self.weights = weights if any(weights) else [1.0] * len(weights)

    def _cross_validated_error(self, features: Features, labels: Labels) -> float:
        folds, errors = np.arange(len(labels)) % self._settings.folds, np.empty(len(labels))
        for fold in range(self._settings.folds):
            held = folds == fold
            model = self._fitted(features[~held], labels[~held])
            errors[held] = _errors(model, features[held], labels[held])
        return float(errors.mean())

    def _fitted(self, features: Features, labels: Labels) -> Member:
        model = self.new_member()
        model.learn(features, labels)
        return model


def _errors(model: Member, features: Features, labels: Labels) -> NDArray[np.float64]:
    return (1 - model.predict_proba(features)[np.arange(len(labels)), labels]) ** 2
