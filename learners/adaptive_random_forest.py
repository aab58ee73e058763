"""The forest as a river classifier."""

import math
from collections.abc import Hashable
from typing import Any, Literal

from pydantic import Field

from rhosweep.data_gen.schema import Schema
from rhosweep.errors import InputError
from rhosweep.learners.forest.learner import ForestLearner
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import Predictor
from rhosweep.learners.named_features import NamedFeatures
from rhosweep.learners.river_style import RiverStyle, plain
from rhosweep.settings import Settings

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
    threads: int = Field(ge=1)
    absent: Literal["missing", "zero"]


class AdaptiveRandomForest(RiverStyle):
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
    word_columns
        Takes each instance as counts of words, and hashes them into this many columns.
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

    kind = "arf"
    _most_arrivals = math.inf

    def __init__(
        self,
        trees: int = 10,
        lambda_value: float = 6,
        seed: int | None = None,
        threads: int = 1,
        nominal_attributes: list[Hashable] | None = None,
        absent: Literal["missing", "zero"] = "missing",
        word_columns: int | None = None,
        **settings: Any,
    ) -> None:
        self.trees, self.lambda_value = trees, lambda_value
        self.threads, self.absent = threads, absent
        self._threads = _Options.parse({"threads": threads, "absent": absent}).threads
        for name in sorted(settings.keys() & _RIVERS_NAMES):
            raise InputError(f"river's {name!r} is set by {_RIVERS_NAMES[name]!r} here")
        super().__init__(seed, nominal_attributes, word_columns, **settings)
        if absent == "zero" and not word_columns:
            self._features = NamedFeatures(nominal_attributes or (), 0.0)

    def _table(self) -> dict[str, Any]:
        own = {"trees": self.trees, "lambda": self.lambda_value, "missing_at_split": "busiest"}
        return {**plain(own), **super()._table()}

    def _build(self, schema: Schema) -> Predictor:
        assert isinstance(self._settings, ForestSettings)
        return ForestLearner(self._settings, schema, self._seed, threads=self._threads)
