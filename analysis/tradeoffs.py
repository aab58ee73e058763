"""Moved to `stats`."""

from rhosweep.analysis.stats.tradeoffs import against_default, grid_sensitivity, pareto_front  # noqa: F401
