"""The forest as a river classifier."""

import itertools
import math
import pickle
import secrets
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from rhosweep.errors import InputError
from rhosweep.learners.forest.model import Forest, column_for
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.named_features import NamedFeatures, as_frame, as_series
from rhosweep.learners.river_classifier import RiverClassifier, distinct_labels, new_labels, plain
from rhosweep.settings import Settings

_MOST_WEIGHT = 1_000_000
_BAD_WEIGHT = f"a weight must be a number from 0 to {_MOST_WEIGHT:,}"
_RIVERS_NAMES = {
    "n_models": "trees",
    "max_features": "subspace",
    "delta": "split_delta",
    "tau": "tie_threshold",
    "min_branch_fraction": "min_branch_share",
    "binary_split": "nominal_splits",
    "disable_weighted_vote": "weighted_vote",
    "drift_detector": "drift_delta",
    "warning_detector": "warning_delta",
}


class _Options(Settings):
    seed: int | None
    threads: int = Field(ge=1)
    nominal_attributes: list[Hashable] | None
    absent: Literal["missing", "zero"]


class AdaptiveRandomForest(RiverClassifier):
    """The Adaptive Random Forest of Gomes et al. (2017), on the kernels that sweeps use.

    Parameters
    ----------
    trees
        How many trees vote.
    lambda_value
        Each tree learns each instance with a weight drawn from Poisson(λ).
    seed
        Fixes all predictions. None draws one.
    threads
        Shares the trees of `learn_many` and `predict_many` out. It changes no prediction.
    nominal_attributes
        Features whose numbers are categories. Text is always a category.
    absent
        What a numeric feature is when an instance lacks it: "missing", or "zero" for sparse counts.
    settings
        Any other parameter in `docs/forest.md`, such as `grace_period` or `subspace`.
        `missing_at_split` is "busiest" here, as in river.

    Examples
    --------
    >>> model = AdaptiveRandomForest(seed=1)
    >>> for hour in range(240):
    ...     model.learn_one({"hour": hour % 24, "sky": "clear"}, "am" if hour % 24 < 12 else "pm")
    >>> model.predict_one({"hour": 20, "sky": "grey"})
    'pm'
    """

    def __init__(
        self,
        trees: int = 10,
        lambda_value: float = 6,
        seed: int | None = None,
        threads: int = 1,
        nominal_attributes: list[Hashable] | None = None,
        absent: Literal["missing", "zero"] = "missing",
        **settings: Any,
    ) -> None:
        self.trees, self.lambda_value, self.settings = trees, lambda_value, settings
        self.seed, self.threads = seed, threads
        self.nominal_attributes, self.absent = nominal_attributes, absent
        options = _Options.parse({name: getattr(self, name) for name in _Options.model_fields})
        for name in sorted(settings.keys() & _RIVERS_NAMES):
            raise InputError(f"river's {name!r} is set by {_RIVERS_NAMES[name]!r} here")
        given = {"trees": trees, "lambda": lambda_value, "missing_at_split": "busiest", **settings}
        rules = ForestSettings.parse(plain(given))
        self._features = NamedFeatures(
            options.nominal_attributes or (), 0.0 if absent == "zero" else math.nan
        )
        self._labels: list[Any] = []
        self._classes: dict[Any, int] = {}
        drawn = secrets.randbits(64) if options.seed is None else options.seed
        self._forest = Forest(rules, [], 2, drawn, options.threads)
        self._attach()

    def learn_one(self, x: Mapping[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learn one instance, with the weight `w`."""
        if not 0 <= w <= _MOST_WEIGHT:
            raise InputError(_BAD_WEIGHT)
        try:
            known = y in self._classes
        except TypeError:
            known = False  # `new_labels` refuses it.
        if not (known and self._features.write_known(x, self._row)):
            new = new_labels([y], self._classes)
            row = self._features.row(x, learning=True)
            self._grow(new)
            self._forest.buffers.features[0] = row
        self._label[0], self._weight[0] = self._classes[y], w
        self._forest.run(1, True)

    def predict_one(self, x: Mapping[Any, Any], **_: Any) -> Any:
        """The label with most votes, or None before anything is learnt."""
        return self._labels[self._votes_on(x).argmax()] if self._labels else None

    def predict_proba_one(self, x: Mapping[Any, Any], **_: Any) -> dict[Any, float]:
        """Each label's share of the votes. Where no tree votes, the shares are equal."""
        votes = self._votes_on(x).tolist()
        total = sum(votes)
        return {
            label: count / total if total else 1 / len(votes)
            for label, count in zip(self._labels, votes, strict=True)
        }

    def learn_many(self, X: Any, y: Iterable[Any], w: Any = 1.0) -> None:
        """`learn_one` on each row of a DataFrame in turn, only faster."""
        frame, labels = as_frame(X), as_series(y)
        weights = np.asarray(w, np.float64)
        if len(labels) != len(frame) or weights.shape not in ((), (len(frame),)):
            raise InputError(f"X has {len(frame):,} rows, so y and w need as many values")
        if not np.all((weights >= 0) & (weights <= _MOST_WEIGHT)):
            raise InputError(_BAD_WEIGHT)
        weights = np.broadcast_to(weights, len(frame))
        places, distinct = distinct_labels(labels)
        new = new_labels(distinct, self._classes)
        arrivals = self._features.check_frame(frame)
        self._grow(new)
        classes = np.array([self._classes[label] for label in distinct], np.int32)[places]
        # A leaf must not draw a feature before the row that brings it.
        for start, stop in itertools.pairwise(sorted({0, *arrivals, len(frame)})):
            self._features.add(arrivals.get(start, {}))
            self._grow([])
            rows = self._features.rows(frame.iloc[start:stop], learning=True)
            self._votes_on_many(rows, classes[start:stop], weights[start:stop])

    def predict_many(self, X: Any) -> pd.Series:
        """`predict_one` for each row of a DataFrame."""
        shares = self.predict_proba_many(X)
        if not self._labels:
            return pd.Series([None] * len(shares), shares.index, dtype=object)
        return pd.Series(self._labels).take(shares.to_numpy().argmax(axis=1)).set_axis(shares.index)

    def predict_proba_many(self, X: Any) -> pd.DataFrame:
        """`predict_proba_one` for each row of a DataFrame, with a column per label."""
        frame = as_frame(X)
        self._features.check_frame(frame, learning=False)
        votes = self._votes_on_many(self._features.rows(frame, learning=False))
        votes = votes[:, : len(self._labels)]
        votes[~votes.any(axis=1)] = 1
        labels = pd.Index(self._labels, tupleize_cols=False)
        return pd.DataFrame(votes / votes.sum(axis=1, keepdims=True), frame.index, labels)

    def _votes_on(self, x: Mapping[Any, Any]) -> NDArray[np.int32]:
        if not self._features.write_known(x, self._row):
            self._forest.buffers.features[0] = self._features.row(x, learning=False)
        self._forest.run(1, False)
        return self._votes

    def _votes_on_many(self, *arrays: NDArray[Any]) -> NDArray[np.int32]:
        try:
            return self._forest.votes(*arrays)
        finally:
            self._attach()

    def _grow(self, labels: list[Any]) -> None:
        """Make room in the forest for these labels, and for features that have no column in it."""
        for label in labels:
            self._classes[label] = len(self._labels)
            self._labels.append(label)
        new_columns = range(self._forest.buffers.features.shape[1], len(self._features.columns))
        if labels or new_columns:
            kinds = [column_for(0 if c in self._features.levels else None) for c in new_columns]
            self._forest.widen(kinds, max(2, len(self._labels)))
            self._attach()

    def _attach(self) -> None:
        """View the first row of the forest's buffers, which move when they grow."""
        buffers = self._forest.buffers
        self._row, self._votes = buffers.features[0].data, buffers.votes[0, : len(self._labels)]
        self._label = buffers.labels.data
        self._weight: Any = buffers.weights.data

    def __getstate__(self) -> dict[str, Any]:
        views = {"_row", "_votes", "_label", "_weight"}
        return {name: value for name, value in vars(self).items() if name not in views}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._attach()

    @property
    def _raw_memory_usage(self) -> int:
        # river would walk Python's objects, and the trees are not among them.
        names = pickle.dumps((self._features, self._labels))
        return self._forest.members.counters()["model_bytes"] + len(names)
