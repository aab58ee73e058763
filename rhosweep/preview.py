"""What `plan` finds, and its text."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rhosweep.analysis.wording import counted, lambda_text, listed, printable

if TYPE_CHECKING:
    from rhosweep.jobs.pilot import Estimate
    from rhosweep.sweep.plan import Plan, PlannedLearner


class Preview(NamedTuple):
    """A sweep's runs, and their cost."""

    plan: Plan
    tasks: int
    """How many `run` would make of the whole plan on this machine."""
    estimate: Estimate | None
    """None without a pilot, or if all of its trials failed."""
    problems: list[str]
    """What went wrong in the pilot."""
    arrays: list[int]
    """The sizes of the arrays that `submit` would make, within the limits that the file gives."""

    def __repr__(self) -> str:
        plan, estimate, arrays = self.plan, self.estimate, self.arrays
        rows = {
            "learners": listed(map(_with_lambdas, plan.learners), "; "),
            "streams": listed((f"{one.name} ({one.instances:,})" for one in plan.streams), "; "),
            "seeds": listed(plan.seeds),
            "runs": f"{plan.run_count:,}",
            "blocks": f"{len(plan.learners) * len(plan.streams) * len(plan.seeds):,}",
            "tasks": f"{self.tasks:,}",
            "on Slurm": f"{counted(sum(arrays), 'task')} in {counted(len(arrays), 'array')}",
        }
        if estimate:
            rows["core-hours"] = f"about {_two_digits(estimate.core_hours)}"
            rows["memory"] = f"about {_two_digits(estimate.memory_bytes / 1e9)} GB per worker"
        return "\n".join(f"{name:<12}{printable(text)}" for name, text in rows.items())


def _with_lambdas(learner: PlannedLearner) -> str:
    lambdas = [one.lambda_value for one in learner.variants if one.lambda_value is not None]
    return f"{learner.label}, λ = {listed(map(lambda_text, lambdas))}" if lambdas else learner.label


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.10f}".rstrip("0").rstrip(".")
