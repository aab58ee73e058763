"""Moved to `papers`."""

from rhosweep.analysis.page.papers.tweets import kept_mentions as _kept  # noqa: F401
