"""Plans and statuses as text."""

from __future__ import annotations

import shlex
import sys
from collections import defaultdict
from typing import TYPE_CHECKING, TextIO

from rhosweep.analysis.wording import counted, lambda_text, listed, printable

if TYPE_CHECKING:
    from rhosweep.api import Preview
    from rhosweep.jobs.status import FailedRun, Status
    from rhosweep.sweep.plan import PlannedLearner

_MOST_CAUSES = 10


def show_preview(preview: Preview) -> None:
    plan, estimate = preview.plan, preview.estimate
    rows = {
        "learners": listed(map(_with_lambdas, plan.learners), "; "),
        "streams": listed((f"{one.name} ({one.instances:,})" for one in plan.streams), "; "),
        "seeds": listed(plan.seeds),
        "runs": f"{plan.run_count:,}",
        "blocks": f"{len(plan.learners) * len(plan.streams) * len(plan.seeds):,}",
        "tasks": f"{preview.tasks:,}",
    }
    if estimate:
        rows["core-hours"] = f"about {_two_digits(estimate.core_hours)}"
        rows["memory"] = f"about {_two_digits(estimate.memory_bytes / 1e9)} GB per worker"
    for name, text in rows.items():
        print(f"{name:<12}{printable(text)}")
    for problem in preview.problems:
        print(f"The pilot failed for {printable(problem)}", file=sys.stderr)


def show_status(status: Status) -> None:
    width = len(f"{status.total:,}")
    for state, count in {"total": status.total, **status.counts}.items():
        print(f"{state:<9}{count:>{width},}")
    show_failures(status, sys.stdout)
    if status.damaged:
        print(printable(f"Skipped as damaged: {listed(status.damaged)}."), file=sys.stderr)


def show_failures(status: Status, file: TextIO) -> None:
    """Each cause once, with the runs that it ended."""
    by_cause: dict[str, list[FailedRun]] = defaultdict(list)
    for run in status.failures:
        by_cause[run.failure.cause].append(run)
    for cause, runs in list(by_cause.items())[:_MOST_CAUSES]:
        print(f"\n{counted(len(runs), 'run')} failed: {printable(cause)}", file=file)
        print(f"  {printable(listed(runs, '; '))}", file=file)
    if len(by_cause) > _MOST_CAUSES:
        print(f"\nand {counted(len(by_cause) - _MOST_CAUSES, 'more cause')}", file=file)


def point_to_details(folder: str) -> None:
    print(f"\nFor tracebacks: rhosweep status {shlex.quote(folder)} --json", file=sys.stderr)


def _with_lambdas(learner: PlannedLearner) -> str:
    lambdas = [one.lambda_value for one in learner.variants if one.lambda_value is not None]
    return f"{learner.label}, λ = {listed(map(lambda_text, lambdas))}" if lambdas else learner.label


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.10f}".rstrip("0").rstrip(".")
