"""Our forest against MOA's and river's: `make bench`, or `python -m benchmarks.forest --help`.

docs/benchmarks.md gives the method.
"""
