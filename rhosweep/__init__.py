"""Benchmarks for learning from drifting data streams.

Each command of the command line is one function here:

>>> import rhosweep
>>> outcome = rhosweep.run("paper", out="results", seeds=2)  # doctest: +SKIP
>>> outcome.report.rho.best("arf"), rhosweep.load("results")  # doctest: +SKIP
"""

from typing import TYPE_CHECKING, Any

from rhosweep.api import generate, inspect, load, plan, report, rho, run, status
from rhosweep.cluster_api import cancel, run_mpi, sbatch, submit
from rhosweep.errors import InputError

if TYPE_CHECKING:
    from rhosweep.learners.adaptive_random_forest import AdaptiveRandomForest

__version__ = "0.1.0"
__all__ = [
    "AdaptiveRandomForest",
    "InputError",
    "cancel",
    "generate",
    "inspect",
    "load",
    "plan",
    "report",
    "rho",
    "run",
    "run_mpi",
    "sbatch",
    "status",
    "submit",
]


def __getattr__(name: str) -> Any:
    # It imports river, which would slow down every command.
    if name == "AdaptiveRandomForest":
        from rhosweep.learners.adaptive_random_forest import AdaptiveRandomForest

        return AdaptiveRandomForest
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
