"""The settings of a detector with river's interface that a sweep names."""

from typing import Any, Self

from pydantic import ConfigDict, model_validator

from rhosweep.data_gen.named_classes import NamedSettings, check_arguments, construct
from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.detector import Detector, DetectorSettings

RIVERS = {
    "adwin": "river:drift.ADWIN",
    "page-hinkley": "river:drift.PageHinkley",
    "ddm": "river:drift.binary.DDM",
    "eddm": "river:drift.binary.EDDM",
    "hddm-a": "river:drift.binary.HDDMA",
    "hddm-w": "river:drift.binary.HDDMW",
    "kswin": "river:drift.KSWIN",
}
# river's detectors look at most of their arguments only once they have warmed up.
_TRIAL_UPDATES = 100


class NamedDetectorSettings(NamedSettings, DetectorSettings):
    """Keys other than `kind` are the arguments of the class."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        check_arguments(self._table(), offered=("seed",))
        for key, value in self.model_dump().items() if self.kind == "adwin" else ():
            # Its Rust code would crash on a zero, or never alarm.
            if isinstance(value, int | float) and value <= 0 and key != "grace_period":
                raise ValueError(f"{key}: should be greater than 0, not {value!r}")
        try:
            detector = self._construct(0)
            if is_detector := hasattr(detector, "update") and hasattr(detector, "drift_detected"):
                for step in range(_TRIAL_UPDATES):
                    detector.update(step % 2 == 0)
        except (TypeError, ValueError, ArithmeticError) as error:
            raise ValueError(f"{self.kind} refuses these arguments: {error}") from None
        if not is_detector:
            raise ValueError(f"{self.kind} is no detector: it needs update and drift_detected")
        return self

    def _table(self) -> dict[str, Any]:
        return {**self.model_dump(), "kind": RIVERS.get(self.kind, self.kind)}

    def _construct(self, seed: int) -> Any:
        return construct(self._table(), lambda _: {"seed": seed % 2**32})

    def build(self, schema: Schema, seed: int) -> Detector:
        from rhosweep.learners.detectors.river_detector import RiverDetector

        return RiverDetector(self._construct(seed))
