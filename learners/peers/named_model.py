"""The settings of a model with river's interface that a sweep names by its class."""

from collections.abc import Callable
from importlib import metadata
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from rhosweep.data_gen.named_classes import (
    RIVER,
    NamedSettings,
    check_arguments,
    construct,
    find,
    is_rivers,
    keywords,
    tables_in,
)
from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.seeds import part_seed
from rhosweep.errors import InputError
from rhosweep.learners.learner import Learner, LearnerSettings


class NamedModelSettings(NamedSettings, LearnerSettings):
    """Keys other than these are the arguments of the class."""

    model_config = ConfigDict(extra="allow")

    nominal: Literal["auto", "names", "codes", "one-hot"] = "auto"

    @classmethod
    def fields_for(cls, kind: str, maker: Callable[..., Any]) -> dict[str, Any]:
        """With λ, if it takes `lambda_value`."""
        taken = keywords(maker)
        if isinstance(maker, type):
            _has_rivers_interface(kind, maker)
        if is_rivers(maker):
            from river.base import Classifier

            if not (isinstance(maker, type) and issubclass(maker, Classifier)):
                raise InputError(f"{kind!r} is not a classifier")
        fields: dict[str, Any] = {"kind": (str, kind)}
        if parameter := taken.get("lambda_value"):
            default = ... if parameter.default is parameter.empty else parameter.default
            fields["lambda_value"] = (int | float | None, Field(default, alias="lambda"))
        return fields

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        check_arguments(self._table(), offered=("seed", "nominal_attributes"))
        return self

    def _table(self) -> dict[str, Any]:
        return self.model_dump(exclude={"nominal"})

    def _coding(self) -> Literal["names", "codes", "one-hot"]:
        if self.nominal != "auto":
            return self.nominal
        makers = [find(table["kind"]) for table in tables_in(self._table())]
        takes_names = any("nominal_attributes" in keywords(maker) for maker in makers)
        return "names" if takes_names or not is_rivers(makers[0]) else "one-hot"

    def build(self, schema: Schema, seed: int) -> Learner:
        from rhosweep.learners.peers.river_learner import RiverLearner

        coding = self._coding()
        nominal = [feature.name for feature in schema.features if feature.levels is not None]
        listed = {"nominal_attributes": nominal} if coding == "names" else {}

        def offer(place: str) -> dict[str, Any]:
            return {"seed": (part_seed(seed, place) if place else seed) % 2**32, **listed}

        model = construct(self._table(), offer)
        if _has_rivers_interface(self.kind, model):
            return RiverLearner(model, schema, coding)
        from rhosweep.learners.peers.partial_fit import PartialFitLearner

        coding = "one-hot" if self.nominal == "auto" else coding
        return PartialFitLearner(model, schema, coding, seed % 2**32)

    def identity(self) -> dict[str, Any]:
        return super().identity() | ({"engine": self.engine()} if self._is_sklearns() else {})

    def _is_sklearns(self) -> bool:
        return self.kind.startswith("sklearn.")

    def engine(self) -> str:
        if self._is_sklearns():
            return f"scikit-learn {metadata.version('scikit-learn')}"
        return f"river {metadata.version('river')}" if self.kind.startswith(RIVER) else self.kind


def _has_rivers_interface(kind: str, model: Any) -> bool:
    """False for scikit-learn's. Any other is refused."""
    if hasattr(model, "learn_one") and hasattr(model, "predict_one"):
        return True
    if hasattr(model, "partial_fit") and "classes" in keywords(model.partial_fit):
        return False
    subject = repr(kind) if isinstance(model, type) else f"what {kind!r} returns"
    raise InputError(
        f"{subject} needs the methods learn_one and predict_one, or partial_fit(X, y, classes) "
        "and predict, or to be a subclass of rhosweep.learners.learner.LearnerSettings"
    )
