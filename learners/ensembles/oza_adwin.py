"""Online bagging with ADWIN. Bifet, Holmes, Pfahringer, Kirkby and Gavaldà, KDD 2009."""

import numpy as np

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.ensembles.ensemble import Ensemble
from rhosweep.learners.ensembles.settings import OzaAdwinSettings
from rhosweep.learners.forest.error_watch import ErrorWatch
from rhosweep.learners.learner import EventKind, Features, Labels, Shares, as_shares

_ROWS_AHEAD = 2048


class OzaAdwin(Ensemble):
    def __init__(self, settings: OzaAdwinSettings, schema: Schema, seed: int) -> None:
        super().__init__(settings, schema, seed)
        self._mean_weight = settings.lambda_value
        self.members = [self.new_member() for _ in range(settings.models)]
        self._watch = ErrorWatch(settings.models, settings.drift_delta)

    def predict_proba(self, features: Features) -> Shares:
        return as_shares(np.sum([model.predict_proba(features) for model in self.members], axis=0))

    def advance(self, features: Features, labels: Labels) -> Labels:
        features, labels = features[:_ROWS_AHEAD], labels[:_ROWS_AHEAD]
        size = len(self.members), len(labels)
        weights = self.random.poisson(self._mean_weight, size[::-1]).T.astype(np.float64, "C")
        shares, wrong = np.empty((*size, self.classes)), np.empty(size, bool)

        def run(member: int, start: int) -> None:
            lesson = features[start:], labels[start:], weights[member, start:]
            model = self.members[member]
            shares[member, start:], wrong[member, start:] = model.vote_learn_and_check(*lesson)

        for member in range(len(self.members)):
            run(member, 0)
        start = 0
        while read := self._watch.until_rise(wrong[:, start:]):
            start, worst = start + read, int(self._watch.error_rates().argmax())
            self._watch.renew(worst)
            self.members[worst] = self.new_member()
            self.record(start - 1, EventKind.REPLACEMENT, worst)
            if start < len(labels):
                run(worst, start)
        return shares.sum(axis=0).argmax(axis=1).astype(np.int32)
