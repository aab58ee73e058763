"""Synthetic streams: light settings classes, and one compiled kernel for each."""
