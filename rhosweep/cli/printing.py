"""Plans as text."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from rhosweep.analysis.wording import counted, lambda_text, listed, printable

if TYPE_CHECKING:
    from rhosweep.api import Preview
    from rhosweep.sweep.plan import PlannedLearner


def show_preview(preview: Preview) -> None:
    plan, estimate, arrays = preview.plan, preview.estimate, preview.arrays
    rows = {
        "learners": listed(map(_with_lambdas, plan.learners), "; "),
        "streams": listed((f"{one.name} ({one.instances:,})" for one in plan.streams), "; "),
        "seeds": listed(plan.seeds),
        "runs": f"{plan.run_count:,}",
        "blocks": f"{len(plan.learners) * len(plan.streams) * len(plan.seeds):,}",
        "tasks": f"{preview.tasks:,}",
        "on Slurm": f"{counted(sum(arrays), 'task')} in {counted(len(arrays), 'array')}",
    }
    if estimate:
        rows["core-hours"] = f"about {_two_digits(estimate.core_hours)}"
        rows["memory"] = f"about {_two_digits(estimate.memory_bytes / 1e9)} GB per worker"
    for name, text in rows.items():
        print(f"{name:<12}{printable(text)}")
    for problem in preview.problems:
        print(f"The pilot failed for {printable(problem)}", file=sys.stderr)


def _with_lambdas(learner: PlannedLearner) -> str:
    lambdas = [one.lambda_value for one in learner.variants if one.lambda_value is not None]
    return f"{learner.label}, λ = {listed(map(lambda_text, lambdas))}" if lambdas else learner.label


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.10f}".rstrip("0").rstrip(".")
