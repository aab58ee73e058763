"""Benchmarks for learning from drifting data streams.

Each command of the command line is one function here:

>>> import rhosweep
>>> outcome = rhosweep.run("paper", out="results", seeds=2)  # doctest: +SKIP
>>> outcome.report.rho.best("arf"), rhosweep.load("results")  # doctest: +SKIP
"""

from rhosweep.api import generate, load, plan, report, rho, run, status
from rhosweep.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "generate", "load", "plan", "report", "rho", "run", "status"]
