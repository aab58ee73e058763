"""Moved to `stats`."""

from rhosweep.analysis.stats.verdict import verdict  # noqa: F401
