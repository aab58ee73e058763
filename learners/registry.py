"""The kinds of learner that a sweep file can name."""

import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any

from rhosweep.errors import InputError, unknown
from rhosweep.learners.learner import LearnerSettings

KINDS = {
    "arf": "rhosweep.learners.forest.settings:ForestSettings",
}


def settings_class(kind: str) -> type[LearnerSettings]:
    """The class that holds the parameters of `kind`, which may be `my.module:MySettings`."""
    if kind not in KINDS and ":" not in kind:
        raise unknown("learner", kind, KINDS)
    try:
        found = pkgutil.resolve_name(KINDS.get(kind, kind))
    except Exception as error:  # Importing runs the user's code.
        raise InputError(f"cannot load the learner {kind!r}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, LearnerSettings)):
        raise InputError(f"{kind!r} is not a subclass of rhosweep.learners.learner.LearnerSettings")
    if found.__module__ == "__main__":
        raise InputError(f"workers cannot import {kind!r}: move the class to a module of its own")
    if inspect.isabstract(found):
        raise InputError(f"{kind!r} lacks the method {min(found.__abstractmethods__)}")
    return found


def parse_learner(table: Mapping[str, Any]) -> LearnerSettings:
    """Validate one setting of a learner: a table with `kind` and no axes left."""
    return settings_class(str(table.get("kind", "arf"))).parse(table)
