"""The parameters of a classifier paired with a detector."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self

from pydantic import Field, StrictInt, model_validator

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.registry import KINDS, AnyDetector
from rhosweep.learners.learner import Learner, LearnerSettings
from rhosweep.learners.nested import AnyLearner
from rhosweep.machine import kernel_hash


class WithDetectorSettings(LearnerSettings):
    """A classifier that starts again at each alarm.

    A detector's kind is short for this with that detector, whose keys then stand beside these.
    """

    kind: str = "with-detector"
    base: AnyLearner = Field("hoeffding-tree", validate_default=True)
    detector: AnyDetector = Field("lfr", validate_default=True)
    on_improvement: Literal["keep", "reset"] = "keep"
    min_replay: StrictInt = Field(0, ge=0, le=100_000)
    max_replay: StrictInt = Field(1000, ge=0, le=100_000)

    @model_validator(mode="before")
    @classmethod
    def _nest_the_detectors_keys(cls, given: Any) -> Any:
        if not (isinstance(given, Mapping) and (kind := given.get("kind")) in KINDS):
            return given
        nested = given.get("detector", {})
        if not isinstance(nested, Mapping) or nested.get("kind", kind) != kind:
            raise ValueError(f'{kind} is itself the detector: for another, use "with-detector"')
        # A misspelling of one of these stays here, where the error can name the right key.
        own = {k: v for k, v in given.items() if get_close_matches(k, cls.model_fields, 1, 0.85)}
        detectors = {key: value for key, value in given.items() if key not in own}
        return {**own, "detector": {**nested, **detectors, "kind": kind}}

    @model_validator(mode="after")
    def _check_replay(self) -> Self:
        if self.min_replay > self.max_replay:
            raise ValueError(f"min_replay is more than max_replay ({self.max_replay:,})")
        return self

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.detectors.wrapper import WatchedLearner

        return WatchedLearner(self, schema, seed)

    def engine(self) -> str:
        kernels = kernel_hash("rhosweep.learners.detectors.kernels")
        return f"{self.base.engine()} with detectors {kernels}"
