"""The parameters of a classifier paired with a detector."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SerializeAsAny, StrictInt, model_validator

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.detector import Alarm
from rhosweep.learners.detectors.registry import KINDS, AnyDetector, table_with_kind
from rhosweep.learners.learner import Learner, LearnerSettings
from rhosweep.learners.registry import parse_learner
from rhosweep.machine import kernel_hash
from rhosweep.settings import Settings


def _parse_base(given: Any) -> LearnerSettings:
    if isinstance(given, LearnerSettings):
        return given
    return parse_learner(table_with_kind(given, "hoeffding-tree"))


AnyLearner = Annotated[SerializeAsAny[LearnerSettings], BeforeValidator(_parse_base)]
"""The type of a learner's parameter that holds another learner."""


class Reaction(Settings):
    """What an alarm does to the classifier."""

    on_improvement: Literal["keep", "reset"] = "keep"
    min_replay: StrictInt = Field(0, ge=0, le=100_000)
    max_replay: StrictInt = Field(1000, ge=0, le=100_000)

    def resets(self, alarm: Alarm) -> bool:
        return not alarm.improved or self.on_improvement == "reset"

    def replayed(self, alarm: Alarm) -> int:
        """How many of the last instances the new classifier learns."""
        return min(max(alarm.recent, self.min_replay), self.max_replay)


class WithDetectorSettings(Reaction, LearnerSettings):
    """A classifier that starts again at each alarm.

    A detector's kind is short for this with that detector, whose keys then stand beside these.
    """

    kind: str = "with-detector"
    base: AnyLearner = Field("hoeffding-tree", validate_default=True)  # type: ignore[assignment]
    detector: AnyDetector = Field("lfr", validate_default=True)  # type: ignore[assignment]

    @model_validator(mode="before")
    @classmethod
    def _nest_the_detectors_keys(cls, given: Any) -> Any:
        if not (isinstance(given, Mapping) and (kind := given.get("kind")) in KINDS):
            return given
        nested = given.get("detector", {})
        if not isinstance(nested, Mapping) or nested.get("kind", kind) != kind:
            raise ValueError(f'{kind} is itself the detector: for another, use "with-detector"')
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        detectors = {key: value for key, value in given.items() if key not in own}
        return {**own, "detector": {**nested, **detectors, "kind": kind}}

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.detectors.wrapper import WatchedLearner

        return WatchedLearner(self, schema, seed)

    def engine(self) -> str:
        kernels = kernel_hash("rhosweep.learners.detectors.kernels")
        return f"{self.base.engine()} with detectors {kernels}"

    def identity(self) -> dict[str, Any]:
        parts = {"base": self.base.identity(), "detector": self.detector.identity()}
        return {**super().identity(), **parts}
