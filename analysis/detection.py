"""Moved to `stats`."""

from rhosweep.analysis.stats.detection import alarms_of, detection_scores, match_alarms  # noqa: F401
