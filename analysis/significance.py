"""Moved to `stats`."""

from rhosweep.analysis.stats.significance import anova, friedman, mcnemar, wilcoxon  # noqa: F401
