"""Benchmarks for learning from drifting data streams."""

__version__ = "0.1.0"
