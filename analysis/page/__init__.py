"""The report as a page, with its figures and its LaTeX tables."""
