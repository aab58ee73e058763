"""The forest's parameters."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    StrictInt,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.learner import Learner, LearnerSettings
from rhosweep.machine import kernel_hash

Probability = Annotated[float, Field(gt=0, lt=1)]

_DEFAULTS_OF_2017 = {"subspace": "sqrt+1", "drift_delta": 1e-5, "warning_delta": 1e-4}


class ForestSettings(LearnerSettings):
    """MOA's defaults since 2020, but for 10 trees. `docs/forest.md` explains each."""

    kind: Literal["arf"] = "arf"
    preset: Literal["2020", "2017"] = Field("2020", exclude=True)
    trees: StrictInt = Field(10, ge=1, le=10_000)
    lambda_value: float = Field(6.0, alias="lambda", gt=0, le=10_000, strict=True)
    subspace: (
        StrictInt
        | Annotated[float, Field(gt=0, le=1, strict=True)]
        | Literal["sqrt", "sqrt+1", "all-but-sqrt"]
    ) = 0.6
    weighted_vote: bool = True
    drift_detection: bool = True
    background_trees: bool = True
    drift_delta: Probability = 1e-3
    warning_delta: Probability = 1e-2
    grace_period: float = Field(50.0, gt=0)
    split_delta: Probability = 0.01
    tie_threshold: float = Field(0.05, ge=0)
    min_branch_share: float = Field(0.01, ge=0, lt=0.5)
    thresholds: StrictInt = Field(10, ge=1, le=1000)
    nominal_splits: Literal["multiway", "binary"] = "multiway"
    missing_at_split: Literal["stop", "busiest"] = "stop"
    leaf_prediction: Literal["adaptive", "naive-bayes", "majority"] = "adaptive"
    max_depth: StrictInt | None = Field(None, ge=0, le=1_000_000)
    tree_memory_mib: float = Field(32.0, ge=0.01, le=2000)

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and str(given.get("preset")) == "2017":
            return {**_DEFAULTS_OF_2017, **given, "preset": "2017"}
        if isinstance(given, Mapping) and str(given.get("preset")) == "2020":
            return {**given, "preset": "2020"}
        return given

    @field_validator("subspace", mode="wrap")
    @classmethod
    def _explain_subspace(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(given)
        except ValueError:
            raise ValueError(
                "should be a whole number of features, a share in (0, 1], 'sqrt', 'sqrt+1' or "
                f"'all-but-sqrt', not {given!r}"
            ) from None

    def subspace_size(self, features: int) -> int:
        """How many of `features` each leaf observes."""
        root = math.floor(math.sqrt(features) + 0.5)
        if isinstance(self.subspace, str):
            size = {"sqrt": root, "sqrt+1": root + 1, "all-but-sqrt": features - root - 1}[
                self.subspace
            ]
        elif isinstance(self.subspace, float):
            size = math.floor(self.subspace * features + 0.5)
        else:
            size = self.subspace if self.subspace >= 0 else features + self.subspace
        return min(max(size, 1), features)

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.forest.learner import ForestLearner

        return ForestLearner(self, schema, seed)

    def engine(self) -> str:
        return f"numba {kernel_hash('rhosweep.learners.forest')}"
