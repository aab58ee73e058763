"""The kinds of detector that a sweep file can name."""

from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from rhosweep.data_gen.named_classes import settings_of, table_with_kind
from rhosweep.learners.detectors.detector import DetectorSettings
from rhosweep.learners.detectors.named_detector import RIVERS, NamedDetectorSettings

KINDS = {
    "lfr": "rhosweep.learners.detectors.settings:FourRatesSettings",
    "window-forest": "rhosweep.learners.detectors.settings:WindowForestSettings",
    "ocdd": "rhosweep.learners.detectors.settings:OneClassSettings",
    **RIVERS,
}


def parse_detector(given: Any) -> DetectorSettings:
    """Validate a table with `kind` and no axes left.

    Besides `KINDS`, that may be `river:drift.NoDrift`, or `my.module:Name` for a subclass
    of `DetectorSettings` or a detector with river's interface.
    """
    if isinstance(given, DetectorSettings):
        return given
    table = table_with_kind(given, "lfr")
    found = settings_of("detector", table["kind"], KINDS, DetectorSettings, NamedDetectorSettings)
    return found.parse(table)


AnyDetector = Annotated[SerializeAsAny[DetectorSettings], BeforeValidator(parse_detector)]
"""The type of a learner's parameter that holds a detector."""
