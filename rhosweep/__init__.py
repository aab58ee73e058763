"""Benchmarks for learning from drifting data streams.

Each command of the command line is one function here:

>>> import rhosweep
>>> outcome = rhosweep.run("paper", out="results", seeds=2)  # doctest: +SKIP
>>> outcome.report.rho.best("arf"), rhosweep.load("results")  # doctest: +SKIP
"""

import lazy_loader

__version__ = "0.2.0"

# river, pandas and scipy would slow down every command, so `__init__.pyi` lists the exports.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
