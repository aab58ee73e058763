"""MOA's forest and river's, under the names of our forest's parameters."""

from importlib import metadata
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.seeds import java_seed
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import Learner
from rhosweep.learners.peers.jvm import jvm_library, moa_jar

_MOA_LEAVES = {"adaptive": "NBAdaptive", "naive-bayes": "NB", "majority": "MC"}
_RIVER_LEAVES = {"adaptive": "nba", "naive-bayes": "nb", "majority": "mc"}
_NO_FEATURE = ("no feature",)


class PeerForestSettings(ForestSettings):
    """A parameter that the peer lacks is refused, unless it is left at its default."""

    algorithm_version: ClassVar[int] = 1
    package: ClassVar[str]
    lacks: ClassVar[tuple[str, ...]]

    @model_validator(mode="after")
    def _refuse_what_it_lacks(self) -> Self:
        for key in self.lacks:
            if getattr(self, key) != ForestSettings.model_fields[key].default:
                raise ValueError(f"{key}: {self.kind} cannot set this")
        return self

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), self.package: metadata.version(self.package)}


class MoaForestSettings(PeerForestSettings):
    """`meta.AdaptiveRandomForest`. `docs/peers.md` explains the parameters that `arf` lacks."""

    package = "capymoa"
    lacks = ("max_depth", "missing_at_split", "tree_memory_mib")

    kind: Literal["moa-arf"] = "moa-arf"  # type: ignore[assignment]
    lambda_value: float = Field(6.0, alias="lambda", ge=1, le=10_000, strict=True)
    grace_period: int = Field(50, gt=0, lt=2**31)
    tie_threshold: float = Field(0.05, ge=0, le=1)
    tree_seeds: Literal["own", "shared"] = "own"
    warm_up_seconds: float = Field(3.0, ge=0, le=60)

    @model_validator(mode="after")
    def _require_moa(self) -> Self:
        moa_jar()
        jvm_library()
        return self

    def options(self, features: int) -> str:
        """These settings on MOA's command line, with `-m` as a count."""
        tree = [
            f"-e 2000000 -g {self.grace_period} -c {self.split_delta} -t {self.tie_threshold}",
            f"-l {_MOA_LEAVES[self.leaf_prediction]}",
            f"-n (GaussianNumericAttributeClassObserver -n {self.thresholds})",
            f"-s (InfoGainSplitCriterion -f {self.min_branch_share})",
            *["-b"] * (self.nominal_splits == "binary"),
        ]
        forest = [
            f"-l (ARFHoeffdingTree {' '.join(tree)})",
            f"-s {self.trees} -m {self.subspace_size(features)} -a {self.lambda_value}",
            f"-x (ADWINChangeDetector -a {self.drift_delta})",
            f"-p (ADWINChangeDetector -a {self.warning_delta})",
            *["-w"] * (not self.weighted_vote),
            *["-u"] * (not self.drift_detection),
            *["-q"] * (not self.background_trees),
        ]
        return " ".join(forest)

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.peers.moa import MoaLearner, warm_up

        warm_up(schema, self.warm_up_seconds)
        options = self.options(len(schema.features))
        return MoaLearner(options, schema, java_seed(seed), self.tree_seeds == "own")

    def engine(self) -> str:
        return f"MOA of capymoa {metadata.version(self.package)}"


class RiverForestSettings(PeerForestSettings):
    """`forest.ARFClassifier`. Its Rust trees take nominal codes for numbers."""

    package = "river"
    lacks = ("missing_at_split", "tree_memory_mib")

    kind: Literal["river-arf"] = "river-arf"  # type: ignore[assignment]
    # river multiplies uniform numbers down to exp(−λ), which must not underflow.
    lambda_value: float = Field(6.0, alias="lambda", gt=0, le=700, strict=True)
    grace_period: int = Field(50, gt=0, lt=2**31)
    tree_engine: Literal["rust", "python"] = "rust"

    @model_validator(mode="after")
    def _refuse_nominal_splits_in_rust(self) -> Self:
        if self.tree_engine == "rust" and self.nominal_splits != "multiway":
            raise ValueError('nominal_splits: river has nominal splits with tree_engine = "python"')
        return self

    def model(self, schema: Schema, seed: int) -> Any:
        from river import drift, forest, tree

        def detector(delta: float, wanted: bool) -> Any:
            return drift.ADWIN(delta=delta) if wanted and self.drift_detection else drift.NoDrift()

        # Listing any nominal feature is what turns river's Rust trees off.
        nominal: list[Any] = [f.name for f in schema.features if f.levels is not None]
        return forest.ARFClassifier(
            n_models=self.trees,
            max_features=self.subspace_size(len(schema.features)),
            lambda_value=self.lambda_value,  # type: ignore[arg-type]
            disable_weighted_vote=not self.weighted_vote,
            drift_detector=detector(self.drift_delta, True),
            warning_detector=detector(self.warning_delta, self.background_trees),
            grace_period=self.grace_period,
            max_depth=self.max_depth,
            delta=self.split_delta,
            tau=self.tie_threshold,
            leaf_prediction=_RIVER_LEAVES[self.leaf_prediction],
            nominal_attributes=(nominal or [_NO_FEATURE]) if self.tree_engine == "python" else None,
            splitter=tree.splitter.GaussianSplitter(self.thresholds),
            binary_split=self.nominal_splits == "binary",
            min_branch_fraction=self.min_branch_share,
            seed=seed,
        )

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.peers.river_learner import RiverForestLearner

        return RiverForestLearner(self.model(schema, seed), schema)

    def engine(self) -> str:
        return f"river {metadata.version(self.package)}, {self.tree_engine.title()} trees"
