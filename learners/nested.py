"""A learner as a parameter of another: `base = { kind = "naive-bayes" }`."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, SerializeAsAny

from rhosweep.data_gen.named_classes import table_with_kind
from rhosweep.data_gen.schema import Schema
from rhosweep.errors import InputError
from rhosweep.learners.learner import Learner, LearnerSettings, Member, Predictor
from rhosweep.learners.members.settings import MemberSettings
from rhosweep.learners.registry import parse_learner

_MEMBERS = "hoeffding-tree, naive-bayes, knn, arf, or a class with river's interface"


def _parsed(given: Any) -> Any:
    if isinstance(given, LearnerSettings):
        return given
    return parse_learner(table_with_kind(given, "naive-bayes"))


def _fit_to_serve(settings: LearnerSettings) -> LearnerSettings:
    """What a user's own settings build shows only when they do."""
    kind = settings.kind
    if not (isinstance(settings, MemberSettings) or kind in ("arf", "river-arf") or ":" in kind):
        raise _no_member(settings)
    return settings


def _no_member(settings: LearnerSettings) -> InputError:
    return InputError(f"{settings.kind} cannot be a member of an ensemble: choose {_MEMBERS}")


AnyLearner = Annotated[SerializeAsAny[LearnerSettings], BeforeValidator(_parsed)]
AnyMember = Annotated[AnyLearner, AfterValidator(_fit_to_serve)]


def build_member(settings: LearnerSettings, schema: Schema, seed: int) -> Member:
    if not isinstance(member := settings.build(schema, seed), Member):
        raise _no_member(settings)
    return member


def as_predictor(learner: Learner) -> Predictor:
    if not isinstance(learner, Predictor):
        raise InputError(f"this learner cannot predict without learning: choose {_MEMBERS}")
    return learner
