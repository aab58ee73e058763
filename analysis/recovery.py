"""Moved to `stats`."""

from rhosweep.analysis.stats.recovery import drift_recovery  # noqa: F401
