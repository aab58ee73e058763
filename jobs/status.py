"""How far a sweep is, from its folder alone."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rhosweep.jobs.activity import live_activities
from rhosweep.sweep.attempt import Failure, read_failures
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.store import finished_ids

STATES = ("done", "running", "queued", "failed", "missing")


@dataclass(frozen=True)
class FailedRun:
    """A run whose latest try failed."""

    learner: str
    stream: str
    lambda_value: float | None
    seed: int
    failure: Failure

    def __str__(self) -> str:
        at = "" if self.lambda_value is None else f", λ={self.lambda_value:g}"
        return f"{self.learner} on {self.stream}{at}, seed {self.seed}"

    def to_json(self) -> dict[str, Any]:
        names = {"learner": self.learner, "stream": self.stream, "lambda": self.lambda_value}
        return {**names, "seed": self.seed, **vars(self.failure)}


@dataclass(frozen=True)
class Status:
    """The runs of a plan, each counted under one of `STATES`."""

    total: int
    done: int
    running: int
    queued: int
    failed: int
    missing: int
    """Not started, or cut short, and nothing is working on them."""
    failures: list[FailedRun]
    damaged: list[Path]
    """Result files that cannot be read. Their runs do not count as done."""

    @property
    def counts(self) -> dict[str, int]:
        return {state: getattr(self, state) for state in STATES}

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "failures": [run.to_json() for run in self.failures],
            "damaged": [str(path) for path in self.damaged],
        }


def sweep_status(folder: Path, plan: Plan) -> Status:
    activities = live_activities(folder)
    running = {run_id for activity in activities for run_id in activity.running}
    retrying_before = max(
        (activity.started for activity in activities if activity.plan_id == plan.id),
        default=-math.inf,
    )
    done, damaged = finished_ids(folder)
    failures = read_failures(folder)
    counts: Counter[str] = Counter()
    failed: list[FailedRun] = []
    for block in plan.blocks_without(done):
        for variant, run_id in zip(block.variants, block.run_ids(), strict=True):
            failure = failures.get(run_id)
            if failure and failure.time >= retrying_before:
                names = block.learner.label, block.stream.name, variant.lambda_value, block.seed
                failed.append(FailedRun(*names, failure))
                counts["failed"] += 1
            elif run_id in running:
                counts["running"] += 1
            else:
                counts["missing" if retrying_before == -math.inf else "queued"] += 1
    counts["done"] = plan.run_count - counts.total()
    by_state = {state: counts[state] for state in STATES}
    return Status(total=plan.run_count, **by_state, failures=failed, damaged=damaged)
