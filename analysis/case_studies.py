"""Moved to `page.papers`."""

from rhosweep.analysis.page.papers.case_studies import studies  # noqa: F401
