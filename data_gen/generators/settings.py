"""The parameters of the six generators. The defaults are MOA's."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rhosweep.data_gen.generators.base import Fill, GeneratorSettings
from rhosweep.data_gen.schema import Feature, Schema

MOST_FEATURES = 10_000
MOST_CLASSES = 1_000
MOST_LEVELS = 1_000
MOST_CENTROID_COORDINATES = 1_000_000
MOST_TREE_DEPTH = 50
MOST_TREE_NODES = 1_000_000

SEGMENTS = 7

Share = Annotated[float, Field(ge=0, le=1)]
FeatureCount = Annotated[int, Field(ge=0, le=MOST_FEATURES)]
ClassCount = Annotated[int, Field(ge=2, le=MOST_CLASSES)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


def _numbered(prefix: str, count: int, first: int = 1) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(first, first + count))


def _features(
    prefix: str, count: int, levels: tuple[str, ...] | None = None
) -> tuple[Feature, ...]:
    return tuple(Feature(name, levels) for name in _numbered(prefix, count))


def _refuse_more(name: str, count: int | None, limit_name: str, limit: int) -> None:
    if count is not None and count > limit:
        raise ValueError(f"{name} is {count}, more than {limit_name} ({limit})")


class LedSettings(GeneratorSettings):
    """Which digit does a faulty seven-segment display show? Breiman et al. (1984)."""

    kind: Literal["led"] = "led"
    noise: Share = 0.1
    """The chance that a segment is flipped."""
    irrelevant_features: FeatureCount = 17
    swapped_features: int = Field(0, ge=0, le=SEGMENTS)
    """How many segments trade columns with irrelevant features."""

    @model_validator(mode="after")
    def _check_swaps(self) -> Self:
        irrelevant = self.irrelevant_features
        _refuse_more("swapped_features", self.swapped_features, "irrelevant_features", irrelevant)
        return self

    def stream_schema(self) -> Schema:
        features = _features("att", SEGMENTS + self.irrelevant_features, ("0", "1"))
        return Schema(features, _numbered("", 10, first=0))

    def start(self, seed: int) -> Fill:
        from rhosweep.data_gen.generators import led

        return led.start(self, seed)


class SeaSettings(GeneratorSettings):
    """Is the sum of two of three features above a threshold? Street and Kim (2001)."""

    kind: Literal["sea"] = "sea"
    function: int = Field(1, ge=1, le=4)
    """Selects the threshold: 8, 9, 7 or 9.5."""
    noise: Share = 0.1
    """The chance that a label is flipped."""
    balance_classes: bool = False
    """Redraw until the labels alternate, before noise."""

    def stream_schema(self) -> Schema:
        return Schema(_features("attrib", 3), ("groupA", "groupB"))

    def start(self, seed: int) -> Fill:
        from rhosweep.data_gen.generators import sea

        return sea.start(self, seed)


class AgrawalSettings(GeneratorSettings):
    """Which group does a loan applicant belong to? Agrawal, Imielinski and Swami (1993)."""

    kind: Literal["agrawal"] = "agrawal"
    function: int = Field(1, ge=1, le=10)
    perturbation: Share = 0.05
    """The most that a numeric feature moves after labelling, as a share of its range."""
    balance_classes: bool = False
    """Redraw until the labels alternate."""

    def stream_schema(self) -> Schema:
        features = (
            Feature("salary"),
            Feature("commission"),
            Feature("age"),
            Feature("elevel", _numbered("level", 5, first=0)),
            Feature("car", _numbered("car", 20)),
            Feature("zipcode", _numbered("zipcode", 9)),
            Feature("hvalue"),
            Feature("hyears"),
            Feature("loan"),
        )
        return Schema(features, ("groupA", "groupB"))

    def start(self, seed: int) -> Fill:
        from rhosweep.data_gen.generators import agrawal

        return agrawal.start(self, seed)


class RandomTreeSettings(GeneratorSettings):
    """Uniform features, labelled by a random decision tree. Domingos and Hulten (2000)."""

    kind: Literal["random-tree"] = "random-tree"
    classes: ClassCount = 2
    nominal_features: FeatureCount = 5
    numeric_features: FeatureCount = 5
    levels: int = Field(5, ge=2, le=MOST_LEVELS)
    """Of each nominal feature."""
    max_depth: int = Field(5, ge=1, le=MOST_TREE_DEPTH)
    first_leaf_depth: int = Field(3, ge=0, le=MOST_TREE_DEPTH)
    leaf_fraction: Share = 0.15
    """The chance that a node at `first_leaf_depth` or deeper is a leaf."""
    model_seed: Seed = 1
    """Decides the tree."""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if not self.nominal_features + self.numeric_features:
            raise ValueError("nominal_features and numeric_features cannot both be 0")
        if (nodes := self.expected_nodes()) > MOST_TREE_NODES:
            raise ValueError(
                f"the tree would have about {nodes:.2g} nodes and the limit is "
                f"{MOST_TREE_NODES:,}: lower max_depth or levels, or raise leaf_fraction"
            )
        return self

    def expected_nodes(self) -> float:
        """The mean size of the tree over model seeds."""
        nodes_by_unused_nominals = {self.nominal_features: 1.0}
        total = 1.0
        for depth in range(self.max_depth):
            splitting = 1 - self.leaf_fraction if depth >= self.first_leaf_depth else 1
            below: dict[int, float] = {}
            for unused, nodes in nodes_by_unused_nominals.items():
                each = nodes * splitting / max(1, unused + self.numeric_features)
                below[unused] = below.get(unused, 0) + each * self.numeric_features * 2
                if unused:
                    below[unused - 1] = below.get(unused - 1, 0) + each * unused * self.levels
            nodes_by_unused_nominals = below
            total += sum(below.values())
        return total

    def stream_schema(self) -> Schema:
        nominal = _features("nominal", self.nominal_features, _numbered("value", self.levels))
        numeric = _features("numeric", self.numeric_features)
        return Schema(nominal + numeric, _numbered("class", self.classes))

    def start(self, seed: int) -> Fill:
        from rhosweep.data_gen.generators import random_tree

        return random_tree.start(self, seed)


class RbfSettings(GeneratorSettings):
    """Points scattered around labelled centroids, which may move. Bifet et al. (2009)."""

    kind: Literal["rbf"] = "rbf"
    classes: ClassCount = 2
    features: int = Field(10, ge=1, le=MOST_FEATURES)
    centroids: int = Field(50, ge=1)
    drifting_centroids: int | None = Field(None, ge=0)
    """How many of them move: all unless set."""
    speed: Share = 0.0
    """The distance that a centroid moves per instance."""
    model_seed: Seed = 1
    """Decides the centroids and their paths."""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        coordinates = self.centroids * self.features
        _refuse_more("centroids × features", coordinates, "the limit", MOST_CENTROID_COORDINATES)
        _refuse_more("drifting_centroids", self.drifting_centroids, "centroids", self.centroids)
        return self

    def stream_schema(self) -> Schema:
        return Schema(_features("att", self.features), _numbered("class", self.classes))

    def start(self, seed: int) -> Fill:
        from rhosweep.data_gen.generators import rbf

        return rbf.start(self, seed)


class HyperplaneSettings(GeneratorSettings):
    """Which side of a plane, which may turn, is a point on? Hulten et al. (2001)."""

    kind: Literal["hyperplane"] = "hyperplane"
    features: int = Field(10, ge=2, le=MOST_FEATURES)
    drifting_features: FeatureCount = 2
    """How many weights move."""
    speed: Share = 0.0
    """How far each of them moves per instance."""
    reversal: Share = 0.1
    """The chance per instance that a weight turns round."""
    noise: Share = 0.05
    """The chance that a label is flipped."""
    model_seed: Seed = 1
    """Decides the first weights. The run's seed decides their turns."""

    @model_validator(mode="after")
    def _check_drifting(self) -> Self:
        _refuse_more("drifting_features", self.drifting_features, "features", self.features)
        return self

    def stream_schema(self) -> Schema:
        return Schema(_features("att", self.features), _numbered("class", 2))

    def start(self, seed: int) -> Fill:
        from rhosweep.data_gen.generators import hyperplane

        return hyperplane.start(self, seed)
