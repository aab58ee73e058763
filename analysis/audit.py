"""Moved to `stats`."""

from rhosweep.analysis.stats.audit import timing_audit  # noqa: F401
