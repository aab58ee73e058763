"""The accuracy-weighted ensemble. Wang, Fan, Yu and Han, KDD 2003."""

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.newest import Newest
from rhosweep.learners.ensembles.ensemble import Ensemble
from rhosweep.learners.ensembles.settings import AweSettings
from rhosweep.learners.learner import Features, Labels, Member, as_shares


class Awe(Ensemble):
    """`members` are in order of weight. Only the first few have one, and vote."""

    def __init__(self, settings: AweSettings, schema: Schema, seed: int) -> None:
        super().__init__(settings, schema, seed)
        self._settings, self._block = settings, Newest(settings.block)
        self.weights: list[float] = []
        self.new_member()  # Loads its kernels off the clock.

    def votes(self, features: Features) -> NDArray[np.float64]:
        if not self.weights:
            return np.zeros((len(features), self.classes))
        shares = self.members[0].shares_of(self.members[: len(self.weights)], features)
        return np.sum(shares * np.array(self.weights)[:, None, None], axis=0)

    def advance(self, features: Features, labels: Labels) -> Labels:
        shares = as_shares(self.votes(features[: self._block.fill(features, labels)]))
        if len(self._block) == self._block.size:
            self._weigh_and_add(self._block.features, self._block.labels)
            self._block.keep(0)
        return shares.argmax(axis=1).astype(np.int32)

    def _weigh_and_add(self, features: Features, labels: Labels) -> None:
        settings = self._settings
        folds, held_out = np.arange(len(labels)) % settings.folds, np.empty(len(labels))
        model = None
        for fold in range(settings.folds):
            held, model = folds == fold, self.new_member(model)
            model.learn(features[~held], labels[~held])
            held_out[held] = _errors(model, features[held], labels[held])
        errors = [held_out.mean(), *(_errors(old, features, labels).mean() for old in self.members)]
        models = [self.new_member(model), *self.members]
        models[0].learn(features, labels)
        best = np.argsort(errors, kind="stable")[: settings.kept]
        self.members = [models[at] for at in best]
        priors = np.bincount(labels) / len(labels)
        error_of_chance = float(np.sum(priors * (1 - priors) ** 2))
        weights = [max(0.0, error_of_chance - errors[at]) for at in best[: settings.voters]]
        self.weights = [weight for weight in weights if weight] or [1.0] * len(weights)


def _errors(model: Member, features: Features, labels: Labels) -> NDArray[np.float64]:
    return (1 - model.predict_proba(features)[np.arange(len(labels)), labels]) ** 2
