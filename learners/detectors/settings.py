"""The parameters of our own detectors. `docs/detectors.md` explains each."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    StrictInt,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.detector import Detector, DetectorSettings

Level = Annotated[float, Field(gt=0, lt=0.5, strict=True)]
Share = Annotated[float, Field(gt=0, lt=1, strict=True)]


class FourRatesSettings(DetectorSettings):
    """Linear Four Rates. Wang and Abraham (2015)."""

    kind: Literal["lfr"] = "lfr"
    # Above this, one instance moves a rate by too few cells of the bound table's grid.
    decay: float = Field(0.9, gt=0, le=0.99, strict=True)
    warning_level: Level = 0.01
    drift_level: Level = 1e-5
    grace_period: StrictInt = Field(30, ge=0, le=10**9)

    def build(self, schema: Schema, seed: int) -> Detector:
        from rhosweep.learners.detectors.four_rates import FourRates

        return FourRates(self, len(schema.classes))


class _WindowSettings(DetectorSettings):
    window: StrictInt
    share: Share = 0.3

    @property
    def newest(self) -> int:
        """The share of the window, in instances."""
        return round(self.window * self.share)

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if not 2 <= self.newest <= self.window - 2:
            raise ValueError(
                f"a share of {self.share:g} cuts a window of {self.window} into {self.newest} and "
                f"{self.window - self.newest} instances, and each part needs at least 2"
            )
        return self


class WindowForestSettings(_WindowSettings):
    """A random forest that is fitted and scored on each window. Abdul Razak et al. (2022)."""

    kind: Literal["window-forest"] = "window-forest"
    window: StrictInt = Field(250, ge=4, le=100_000)
    threshold: Annotated[float, Field(gt=0, le=1, strict=True)] | Literal["adaptive"] = "adaptive"
    margin: float = Field(0.1, ge=0, lt=1, strict=True)
    standard_errors: float = Field(3.5, ge=0, strict=True)
    score: Literal["accuracy", "f1", "auc"] = "accuracy"
    removal: Literal["swapped", "printed"] = "swapped"
    trees: StrictInt = Field(100, ge=1, le=10_000)
    max_depth: StrictInt = Field(10, ge=1, le=1000)
    min_leaf: StrictInt = Field(5, ge=1, le=100_000)

    @field_validator("threshold", mode="wrap")
    @classmethod
    def _explain_threshold(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(given)
        except ValueError:
            raise ValueError(f"should be a score in (0, 1] or 'adaptive', not {given!r}") from None

    def build(self, schema: Schema, seed: int) -> Detector:
        from rhosweep.learners.detectors.window_forest import WindowForest

        return WindowForest(self, seed)


class OneClassSettings(_WindowSettings):
    """The one-class drift detector, OCDD. Gozuacik and Can (2021)."""

    kind: Literal["ocdd"] = "ocdd"
    window: StrictInt = Field(100, ge=4, le=5000)
    nu: Share = 0.1
    boundary: Literal["left-out", "svm"] = "left-out"
    refit: Literal["window", "share"] = "window"

    @model_validator(mode="after")
    def _check_nu(self) -> Self:
        if self.nu >= self.share:
            raise ValueError(
                f"nu ({self.nu:g}) must be below share ({self.share:g}): "
                "about nu of the instances are outliers without any drift"
            )
        return self

    def build(self, schema: Schema, seed: int) -> Detector:
        from rhosweep.learners.detectors.one_class import OneClass

        return OneClass(self, schema)
