"""How far a sweep is, from its folder and Slurm's queue."""

import functools
import shlex
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rhosweep.analysis.wording import counted, listed
from rhosweep.jobs.checkpoints import Checkpoints
from rhosweep.jobs.pool import KILLED
from rhosweep.jobs.slurm.causes import MEMORY, cause_of, log_text, lost_tasks
from rhosweep.jobs.slurm.queue import Queue
from rhosweep.jobs.slurm.submission import REDUCER
from rhosweep.sweep.attempt import Failure, read_failures
from rhosweep.sweep.comparability import split_notes
from rhosweep.sweep.manifest import REPORT
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.store import tally_runs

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
    split: int
    """Blocks whose λs were not timed side by side."""
    others: int
    """Stored runs that are not of the plan."""
    jobs: list[str]
    """Slurm's ids of the arrays and jobs that have yet to end."""
    notes: list[str]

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
    queue = Queue(folder)
    stored = tally_runs(folder, plan)
    done = set(stored.ids)
    # Two learners or streams may share a run, which then counts for each.
    left = [
        (run_id, block, variant)
        for block in (plan.blocks() if len(stored.ids) < plan.run_count else ())
        for variant, run_id in zip(block.variants, block.run_ids(), strict=True)
        if run_id not in done
    ]
    undone = {run_id for run_id, _, _ in left}
    failures = {run_id: one for run_id, one in read_failures(folder).items() if run_id in undone}
    pending = queue.pending_runs(plan, undone, failures)
    failures = _with_lost_tasks(folder, queue, undone - pending.keys(), failures)
    failed = [
        FailedRun(b.learner.label, b.stream.name, variant.lambda_value, b.seed, failures[run_id])
        for run_id, b, variant in left
        if run_id in failures
    ]
    counts = Counter(pending.get(run_id) for run_id, _, _ in left)
    notes = _queue_notes(queue, bool(undone))
    if saved := Checkpoints(folder).count(undone):
        notes.append(f"Saved part of the way, to go on from there: {counted(saved, 'run')}.")
    if queue.submissions and not (undone or queue.busy):
        notes += _report_notes(folder, stored.last_finished)
    return Status(
        total=plan.run_count,
        done=len(stored.ids),
        running=counts["running"],
        queued=counts["queued"],
        failed=len(failed),
        missing=counts[None] - len(failed),
        failures=failed,
        damaged=stored.damaged,
        split=len(stored.splits),
        others=stored.others,
        jobs=list(dict.fromkeys(one.job.job_id for one in queue.live)),
        notes=[*notes, *split_notes(stored.splits.values())],
    )


def _with_lost_tasks(
    folder: Path, queue: Queue, idle: set[str], recorded: dict[str, Failure]
) -> dict[str, Failure]:
    """The latest failure of each of the `idle` runs that has one: its own, or its task's."""

    @functools.cache
    def ran_out_of_memory(log: str) -> bool:
        return cause_of(None, None, log_text(folder / log)) == MEMORY

    failures: dict[str, Failure] = {}
    for run_id in idle & recorded.keys():
        own = failures[run_id] = recorded[run_id]
        if own.log:
            cause = MEMORY if KILLED in own.cause and ran_out_of_memory(own.log) else own.cause
            failures[run_id] = replace(own, cause=cause, log=str(folder / own.log))
    unexplained = set(idle)
    for submission in queue.submissions:
        since = submission.terms.created
        unexplained -= {run_id for run_id, own in failures.items() if own.time >= since}
        if not unexplained:
            break
        for run_ids, cause, log in lost_tasks(queue, submission, unexplained):
            unexplained.difference_update(run_ids)
            for run_id in run_ids:
                failures[run_id] = Failure(run_id, cause, "", "", since, str(log) if log else None)
    return failures


def _queue_notes(queue: Queue, unfinished: bool) -> list[str]:
    if queue.error and unfinished:
        return [f"Slurm cannot be asked here ({queue.error}), so its jobs' runs count as missing."]
    waiting = [one for one in queue.live if one.job.state == "PENDING"]
    reasons = Counter(one.job.reason for one in waiting if one.task is not None)
    waits = [f"{count:,} for {reason}" for reason, count in reasons.items() if reason != "None"]
    notes = [f"Tasks wait in Slurm's queue: {listed(waits)}."] if waits else []
    notes += queue.warnings()
    if not unfinished and any(one.role == REDUCER for one in queue.live):
        notes.append("The job that writes the report has yet to finish.")
    return notes


def _report_notes(folder: Path, last_finished: float) -> list[str]:
    """The reducer is a job like any other, and may have been cancelled or killed."""
    page = folder / REPORT / "index.html"
    if page.exists() and page.stat().st_mtime >= int(last_finished):
        return []
    return [f"No report has the latest runs. For one: rhosweep report {shlex.quote(str(folder))}"]
