"""A scikit-learn classifier with `partial_fit` as a learner in a sweep."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.naive_bayes import GaussianNB

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.errors import InputError
from rhosweep.learners.peers.river_learner import Nominal, RiverLearner


class PartialFitLearner(RiverLearner):
    def __init__(self, estimator: Any, schema: Schema, nominal: Nominal, seed: int) -> None:
        if nominal == "names" or any(feature.levels == () for feature in schema.features):
            raise InputError("a model with partial_fit needs numbers, or levels known in advance")
        for part in _parts_of(estimator):
            # Its floor under the variances is a share of those in one call's rows, which is 0.
            if isinstance(part, GaussianNB):
                raise InputError('GaussianNB divides by zero on single rows: use "naive-bayes"')
            if getattr(part, "random_state", 0) is None:
                part.random_state = seed
        super().__init__(None, schema, nominal)
        ((x, _),) = self.stage(Chunk(np.zeros((1, len(schema.features))), np.zeros(1, np.int32)))
        self.model = _OneAtATime(estimator, list(x), len(schema.classes))

    def widen(self, schema: Schema) -> None:
        if self.model is not None:
            raise InputError("a model with partial_fit cannot take a new feature or label")
        super().widen(schema)


def _parts_of(estimator: Any) -> list[Any]:
    """It and its parameters at any depth, among which are nested estimators."""
    nested = estimator.get_params(deep=True) if hasattr(estimator, "get_params") else {}
    return [estimator, *nested.values()]


class _OneAtATime:
    """Unlike river's `compat`, it takes missing values: each is its feature's mean so far."""

    def __init__(self, estimator: Any, names: list[str], classes: int) -> None:
        self._estimator, self._names, self._classes = estimator, names, np.arange(classes)
        self._means, self._counts = np.zeros((2, len(names)))
        self._fitted = False

    def predict_one(self, x: dict[str, Any]) -> int | None:
        return int(self._estimator.predict(self._row(x))[0]) if self._fitted else None

    def learn_one(self, x: dict[str, Any], y: int) -> None:
        row = self._row(x)
        self._estimator.partial_fit(row, [int(y)], classes=self._classes)
        self._counts += [name in x for name in self._names]
        self._means += (row[0] - self._means) / np.maximum(self._counts, 1)
        self._fitted = True

    def _row(self, x: dict[str, Any]) -> NDArray[np.float64]:
        return np.array([[*map(x.get, self._names, self._means)]])
