"""A learner as a parameter of another: `base = { kind = "naive-bayes" }`."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, SerializeAsAny

from rhosweep.data_gen.named_classes import table_with_kind
from rhosweep.data_gen.schema import Schema
from rhosweep.errors import InputError
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import Learner, LearnerSettings, Member, Predictor
from rhosweep.learners.members.settings import MemberSettings
from rhosweep.learners.peers.named_model import NamedModelSettings
from rhosweep.learners.registry import parse_learner

_MEMBERS = "hoeffding-tree, naive-bayes, knn, arf, or a class with river's interface"


def _parsed(given: Any) -> Any:
    if isinstance(given, LearnerSettings):
        return given
    return parse_learner(table_with_kind(given, "naive-bayes"))


def _fit_to_serve(settings: LearnerSettings) -> LearnerSettings:
    if not isinstance(settings, MemberSettings | ForestSettings | NamedModelSettings):
        raise InputError(f"{settings.kind} cannot be a member of an ensemble: choose {_MEMBERS}")
    return settings


AnyLearner = Annotated[SerializeAsAny[LearnerSettings], BeforeValidator(_parsed)]
AnyMember = Annotated[AnyLearner, AfterValidator(_fit_to_serve)]


def build_member(settings: LearnerSettings, schema: Schema, seed: int) -> Member:
    """A new model of settings that `AnyMember` accepts."""
    member = as_predictor(settings.build(schema, seed), schema)
    assert isinstance(member, Member)
    return member


def as_predictor(learner: Learner, schema: Schema) -> Predictor:
    """`learner`, or a view of the same model, that can predict without learning."""
    if isinstance(learner, Predictor):
        return learner
    from rhosweep.learners.forest.learner import ForestLearner
    from rhosweep.learners.members.tree import ForestMember

    if isinstance(learner, ForestLearner):
        return ForestMember(learner.forest)
    from rhosweep.learners.members.river_member import RiverMember
    from rhosweep.learners.peers.river_learner import RiverLearner

    if isinstance(learner, RiverLearner):
        return RiverMember(learner, len(schema.classes))
    raise InputError(f"this learner cannot predict without learning: choose {_MEMBERS}")
