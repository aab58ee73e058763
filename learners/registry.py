"""The kinds of learner that a sweep file can name."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from rhosweep.errors import unknown
from rhosweep.learners.learner import LearnerSettings

KINDS = {
    "arf": "rhosweep.learners.forest.settings:ForestSettings",
}


def settings_class(kind: str) -> type[LearnerSettings]:
    """The class that holds the parameters of `kind`."""
    if kind not in KINDS:
        raise unknown("learner", kind, KINDS)
    found: type[LearnerSettings] = pkgutil.resolve_name(KINDS[kind])
    return found


def parse_learner(table: Mapping[str, Any]) -> LearnerSettings:
    """Validate one setting of a learner: a table with `kind` and no axes left."""
    return settings_class(str(table.get("kind", "arf"))).parse(table)
