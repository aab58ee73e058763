"""The parameters of the ensembles. `docs/ensembles.md` explains each."""

from importlib import metadata
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictInt, model_validator

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.detectors.registry import AnyDetector
from rhosweep.learners.forest.settings import Probability
from rhosweep.learners.learner import Learner, LearnerSettings
from rhosweep.learners.nested import AnyMember

Factor = Annotated[float, Field(gt=0, le=1, strict=True)]
Models = Annotated[StrictInt, Field(ge=1, le=1000)]
Rows = Annotated[StrictInt, Field(ge=1, le=100_000)]
Pruning = Literal["weakest", "oldest"]


class EnsembleSettings(LearnerSettings):
    base: AnyMember = Field("hoeffding-tree", validate_default=True)

    def engine(self) -> str:
        return f"{self.kind} of {self.base.engine()}"


class DaeSettings(EnsembleSettings):
    """The drift-detection based adaptive ensemble. Kumar et al. (2021)."""

    kind: Literal["dae"] = "dae"
    detector: AnyDetector = Field("lfr", validate_default=True)
    experts: Models = 5
    max_experts: Annotated[Models, Field(ge=2)] = 10
    beta: Factor = 0.5
    gamma: Factor = 0.6
    pruning: Pruning = "weakest"
    training: Literal["continuous", "at-drift", "newcomer-only"] = "continuous"
    warm_up: Rows = 100
    min_replay: Rows = 50
    max_replay: Rows = 1000

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        _require_at_most(self, "experts", "max_experts")
        _require_at_most(self, "min_replay", "max_replay")
        return self

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.ensembles.dae import Dae

        return Dae(self, schema, seed)


class AeeSettings(EnsembleSettings):
    """Additive experts, AddExp. Kolter and Maloof (2005)."""

    kind: Literal["aee"] = "aee"
    max_experts: Annotated[Models, Field(ge=2)] = 5
    beta: Factor = 0.8
    gamma: Factor = 0.1
    pruning: Pruning = "weakest"

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.ensembles.aee import Aee

        return Aee(self, schema, seed)


class AweSettings(EnsembleSettings):
    """The accuracy-weighted ensemble. Wang et al. (2003)."""

    kind: Literal["awe"] = "awe"
    block: Rows = 200
    folds: StrictInt = Field(5, ge=2, le=100)
    kept: Models = 30
    voters: Models = 10

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        _require_at_most(self, "folds", "block")
        _require_at_most(self, "voters", "kept")
        return self

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.ensembles.awe import Awe

        return Awe(self, schema, seed)


class OzaAdwinSettings(EnsembleSettings):
    """Online bagging with an ADWIN on each member's error. Bifet et al. (2009)."""

    kind: Literal["oza-adwin"] = "oza-adwin"
    models: Models = 10
    lambda_value: float = Field(1.0, alias="lambda", gt=0, le=10_000, strict=True)
    drift_delta: Probability = 0.002

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.ensembles.oza_adwin import OzaAdwin

        return OzaAdwin(self, schema, seed)


class BlockEnsembleSettings(LearnerSettings):
    """Five batch learners, refitted after each block. Deshpande and Rao (2018)."""

    kind: Literal["block-ensemble"] = "block-ensemble"
    block: Annotated[Rows, Field(ge=2)] = 100
    mode: Literal["block", "online"] = "block"
    retraining: Literal["cumulative", "latest", "never"] = "cumulative"
    missing: Literal["impute", "leave", "drop"] = "impute"
    warm_up: Annotated[Rows, Field(ge=2)] = 100
    max_rows: StrictInt = Field(2000, ge=2, le=10_000_000)
    weight_window: Rows = 100
    trees: StrictInt = Field(100, ge=1, le=10_000)
    deviations: float = Field(3.0, gt=0, strict=True)

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.retraining == "cumulative":
            _require_at_most(self, "warm_up", "max_rows")
            _require_at_most(self, "block", "max_rows")
        return self

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.ensembles.block.ensemble import BlockEnsemble

        return BlockEnsemble(self, schema, seed)

    def engine(self) -> str:
        return f"scikit-learn {metadata.version('scikit-learn')}"

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "engine": self.engine()}


def _require_at_most(settings: LearnerSettings, key: str, limit: str) -> None:
    value, most = getattr(settings, key), getattr(settings, limit)
    if value > most:
        raise ValueError(f"{key} ({value:,}) is more than {limit} ({most:,})")
