"""Online bagging with ADWIN. Bifet, Holmes, Pfahringer, Kirkby and Gavaldà, KDD 2009."""

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.ensembles.ensemble import Ensemble
from rhosweep.learners.ensembles.settings import OzaAdwinSettings
from rhosweep.learners.forest.error_watch import ErrorWatch
from rhosweep.learners.learner import EventKind, Features, Labels

_ROWS_AHEAD = 2048


class OzaAdwin(Ensemble):
    def __init__(self, settings: OzaAdwinSettings, schema: Schema, seed: int) -> None:
        super().__init__(settings, schema, seed)
        self._mean_weight = settings.lambda_value
        self.members = [self.new_member() for _ in range(settings.models)]
        self._watch = ErrorWatch(settings.models, settings.drift_delta)

    def votes(self, features: Features) -> NDArray[np.float64]:
        return self.members[0].shares_of(self.members, features).sum(axis=0)

    def advance(self, features: Features, labels: Labels) -> Labels:
        features, labels, members = features[:_ROWS_AHEAD], labels[:_ROWS_AHEAD], self.members
        draws = self.random.poisson(self._mean_weight, (len(labels), len(members)))
        weights, teach = draws.T.astype(np.float64, "C"), members[0].teach_and_check
        shares, wrong = teach(members, features, labels, weights)
        start = 0
        while read := self._watch.until_rise(wrong[:, start:]):
            start, worst = start + read, int(self._watch.error_rates().argmax())
            self._watch.renew(worst)
            members[worst] = self.new_member(members[worst])
            self.record(start - 1, EventKind.REPLACEMENT, worst)
            if start < len(labels):
                rest = np.s_[worst : worst + 1, start:]
                lesson = features[start:], labels[start:], weights[rest]
                shares[rest], wrong[rest] = teach([members[worst]], *lesson)
        return shares.sum(axis=0).argmax(axis=1).astype(np.int32)
