"""Benchmarks for learning from drifting data streams.

Each command of the command line is one function here:

>>> import rhosweep
>>> outcome = rhosweep.run("paper", out="results", seeds=2)  # doctest: +SKIP
>>> outcome.report.rho.best("arf"), rhosweep.load("results")  # doctest: +SKIP
"""

import importlib
from typing import TYPE_CHECKING, Any

from rhosweep.api import generate, inspect, load, plan, report, rho, run, status
from rhosweep.cluster_api import cancel, run_mpi, sbatch, submit
from rhosweep.errors import InputError

if TYPE_CHECKING:
    from rhosweep.analysis.audit import timing_audit
    from rhosweep.analysis.bootstrap import rho_intervals
    from rhosweep.analysis.context.experiments import context_experiments
    from rhosweep.analysis.context.monitor import TextMonitor, context
    from rhosweep.analysis.detection import detection_scores
    from rhosweep.analysis.recovery import drift_recovery
    from rhosweep.analysis.significance import anova, friedman, mcnemar, wilcoxon
    from rhosweep.analysis.tradeoffs import against_default, grid_sensitivity, pareto_front
    from rhosweep.analysis.verdict import verdict
    from rhosweep.learners.adaptive_random_forest import AdaptiveRandomForest
    from rhosweep.learners.detectors.river_style import (
        OCDD,
        LinearFourRates,
        WindowForestDetector,
        WithDetector,
    )
    from rhosweep.learners.ensembles.classifiers import (
        AEE,
        AWE,
        DAE,
        KNN,
        BlockEnsemble,
        HoeffdingTree,
        Majority,
        NaiveBayes,
        NoChange,
        OzaBagADWIN,
    )

__version__ = "0.1.0"
__all__ = [
    "AEE",
    "AWE",
    "DAE",
    "KNN",
    "OCDD",
    "AdaptiveRandomForest",
    "BlockEnsemble",
    "HoeffdingTree",
    "InputError",
    "LinearFourRates",
    "Majority",
    "NaiveBayes",
    "NoChange",
    "OzaBagADWIN",
    "TextMonitor",
    "WindowForestDetector",
    "WithDetector",
    "against_default",
    "anova",
    "cancel",
    "context",
    "context_experiments",
    "detection_scores",
    "drift_recovery",
    "friedman",
    "generate",
    "grid_sensitivity",
    "inspect",
    "load",
    "mcnemar",
    "pareto_front",
    "plan",
    "report",
    "rho",
    "rho_intervals",
    "run",
    "run_mpi",
    "sbatch",
    "status",
    "submit",
    "timing_audit",
    "verdict",
    "wilcoxon",
]

# These import river, pandas or scipy, which would slow down every command.
_LAZY = {
    "learners.adaptive_random_forest": ["AdaptiveRandomForest"],
    "learners.ensembles.classifiers": [
        "AEE",
        "AWE",
        "DAE",
        "KNN",
        "BlockEnsemble",
        "HoeffdingTree",
        "Majority",
        "NaiveBayes",
        "NoChange",
        "OzaBagADWIN",
    ],
    "learners.detectors.river_style": [
        "OCDD",
        "LinearFourRates",
        "WindowForestDetector",
        "WithDetector",
    ],
    "analysis.detection": ["detection_scores"],
    "analysis.audit": ["timing_audit"],
    "analysis.bootstrap": ["rho_intervals"],
    "analysis.context.experiments": ["context_experiments"],
    "analysis.context.monitor": ["TextMonitor", "context"],
    "analysis.recovery": ["drift_recovery"],
    "analysis.significance": ["anova", "friedman", "mcnemar", "wilcoxon"],
    "analysis.tradeoffs": ["against_default", "grid_sensitivity", "pareto_front"],
    "analysis.verdict": ["verdict"],
}


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(importlib.import_module(f"rhosweep.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
