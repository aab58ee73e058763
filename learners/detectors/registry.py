"""The kinds of detector that a sweep file can name."""

import inspect
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from rhosweep.data_gen.named_classes import find
from rhosweep.errors import InputError, unknown
from rhosweep.learners.detectors.detector import DetectorSettings
from rhosweep.learners.detectors.named_detector import RIVERS, settings_for

KINDS = {
    "lfr": "rhosweep.learners.detectors.settings:FourRatesSettings",
    "window-forest": "rhosweep.learners.detectors.settings:WindowForestSettings",
    "ocdd": "rhosweep.learners.detectors.settings:OneClassSettings",
    **RIVERS,
}


def table_with_kind(given: Any, example: str) -> dict[str, Any]:
    """A nested part of a learner, which may be written as its kind alone."""
    table = {"kind": given} if isinstance(given, str) else given
    if not (isinstance(table, Mapping) and isinstance(kind := table.get("kind"), str)):
        raise InputError(f'should be a table such as {{ kind = "{example}" }}, not {given!r}')
    return {**table, "kind": kind if ":" in kind else kind.casefold()}


def parse_detector(given: Any) -> DetectorSettings:
    """Validate a table with `kind` and no axes left.

    Besides `KINDS`, that may be `river:drift.NoDrift`, or `my.module:Name` for a subclass
    of `DetectorSettings` or a detector with river's interface.
    """
    if isinstance(given, DetectorSettings):
        return given
    table = table_with_kind(given, "lfr")
    if (kind := table["kind"]) not in KINDS and ":" not in kind:
        raise unknown("detector", kind, KINDS)
    found = find(KINDS.get(kind, kind))
    if not callable(found):
        raise InputError(f"{kind!r} is not a class or a function")
    if not (isinstance(found, type) and issubclass(found, DetectorSettings)):
        return settings_for(found).parse(table)
    if inspect.isabstract(found):
        raise InputError(f"{kind!r} lacks the method build")
    return found.parse(table)


AnyDetector = Annotated[SerializeAsAny[DetectorSettings], BeforeValidator(parse_detector)]
"""The type of a learner's parameter that holds a detector."""
