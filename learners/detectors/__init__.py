"""Drift detectors, and the wrapper that pairs one with a classifier."""
