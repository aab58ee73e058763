"""The parameters of the single models. `docs/ensembles.md` explains each."""

import copy
from abc import abstractmethod
from typing import Any, Literal

from pydantic import Field, StrictInt

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.forest.settings import ForestSettings, Probability
from rhosweep.learners.learner import LearnerSettings, Member
from rhosweep.machine import kernel_hash


class MemberSettings(LearnerSettings):
    @abstractmethod
    def build(self, schema: Schema, seed: int) -> Member: ...

    def engine(self) -> str:
        packages = ("rhosweep.learners.forest", "rhosweep.learners.members")
        return "numba " + "+".join(map(kernel_hash, packages))


def _as_in_the_forest(name: str) -> Any:
    return copy.copy(ForestSettings.model_fields[name])


class HoeffdingTreeSettings(MemberSettings):
    """One of the forest's trees, with all features and the defaults of MOA's single tree."""

    kind: Literal["hoeffding-tree"] = "hoeffding-tree"
    grace_period: float = Field(200.0, gt=0)
    split_delta: Probability = 1e-7
    tie_threshold: float = _as_in_the_forest("tie_threshold")
    min_branch_share: float = _as_in_the_forest("min_branch_share")
    thresholds: StrictInt = _as_in_the_forest("thresholds")
    nominal_splits: Literal["multiway", "binary"] = "multiway"
    missing_at_split: Literal["stop", "busiest"] = "stop"
    leaf_prediction: Literal["adaptive", "naive-bayes", "majority"] = "adaptive"
    max_depth: StrictInt | None = _as_in_the_forest("max_depth")
    tree_memory_mib: float = _as_in_the_forest("tree_memory_mib")

    def build(self, schema: Schema, seed: int) -> Member:
        from rhosweep.learners.members.tree import HoeffdingTree

        return HoeffdingTree(self, schema)


class NaiveBayesSettings(MemberSettings):
    """Multinomial on the words of texts, Gaussian on other numbers, Laplace's rule on levels."""

    kind: Literal["naive-bayes"] = "naive-bayes"
    likelihood: Literal["auto", "gaussian", "multinomial"] = "auto"
    smoothing: float = Field(1.0, ge=1e-9, le=1e9)

    def build(self, schema: Schema, seed: int) -> Member:
        from rhosweep.learners.members.naive_bayes import naive_bayes

        return naive_bayes(self, schema)


class NeighboursSettings(MemberSettings):
    """Exact nearest neighbours among the latest instances."""

    kind: Literal["knn"] = "knn"
    neighbours: StrictInt = Field(5, ge=1, le=10_000)
    window: StrictInt = Field(1000, ge=1, le=1_000_000)

    def build(self, schema: Schema, seed: int) -> Member:
        from rhosweep.learners.members.neighbours import Neighbours

        return Neighbours(self, schema)
