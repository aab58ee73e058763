"""Moved to `stats`."""

from rhosweep.analysis.stats.bootstrap import rho_intervals  # noqa: F401
