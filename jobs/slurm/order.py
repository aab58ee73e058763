"""All that `submit` and `sbatch` work out before they write or queue anything."""

import contextlib
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rhosweep.analysis.wording import printable
from rhosweep.errors import InputError
from rhosweep.jobs.backlog import Backlog, take_backlog
from rhosweep.jobs.pilot import Estimate, run_pilot
from rhosweep.jobs.progress import ProgressMeter
from rhosweep.jobs.slurm.client import SlurmError
from rhosweep.jobs.slurm.packing import packed
from rhosweep.jobs.slurm.queue import Queue, settled_queue
from rhosweep.jobs.slurm.settings import SlurmSettings
from rhosweep.jobs.slurm.submission import Submission
from rhosweep.sweep.attempt import read_failures
from rhosweep.sweep.manifest import refuse_foreign_files
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.planner import make_plan


@dataclass(frozen=True)
class Order:
    folder: Path
    plan: Plan
    settings: SlurmSettings
    """With the cluster's own limits filled in."""
    backlog: Backlog
    estimate: Estimate | None
    pilot_failed: bool
    retime: bool
    queue: Queue
    say: Callable[[str], None]

    def submission(self) -> Submission:
        settings = self.settings
        if self.retime and settings.pack == "run":  # That would split every block again.
            settings = settings.model_copy(update={"pack": "block"})
        return Submission.new(
            self.folder,
            self.plan,
            packed(self.backlog.blocks, self.estimate, settings),
            threads=settings.threads,
            checkpoint_seconds=60 * settings.checkpoint_minutes,
            retime=self.retime,
            cluster=settings.cluster.name,
        )

    def within(self, max_jobs: int) -> "Order":
        most = min(max_jobs, self.settings.max_jobs or max_jobs)
        return replace(self, settings=self.settings.model_copy(update={"max_jobs": most}))


def prepare(
    sweep: str | os.PathLike[str] | Mapping[str, Any],
    folder: Path,
    settings: SlurmSettings,
    overrides: Mapping[str, Any],
    retime: bool,
    pilot: bool,
    progress: bool,
) -> Order:
    if re.search(r"[%\\]", path := str(folder.resolve())) or not path.isprintable():
        raise InputError(
            f"Slurm cannot write logs under {printable(path)}: choose a folder whose path has no "
            "%, backslash or control character"
        )
    plan = make_plan(sweep, folder, **overrides)
    refuse_foreign_files(folder)
    queue = settled_queue(folder)
    run_ids = {run_id for block in plan.blocks() for run_id in block.run_ids()}
    queued = queue.pending_runs(plan, run_ids, read_failures(folder))
    backlog = take_backlog(folder, plan, retime, queued.keys())
    say = ProgressMeter(0, 0, progress).say
    say(backlog.summary("on Slurm"))
    estimate, problems = None, list[str]()
    if pilot and backlog.blocks:
        say("Timing a few short runs, to size the request.")
        estimate, problems = run_pilot(plan, backlog.blocks)
        for problem in problems:
            say(f"The pilot failed for {printable(problem)}")
    settings = _with_limits(settings)
    return Order(folder, plan, settings, backlog, estimate, bool(problems), retime, queue, say)


def _with_limits(settings: SlurmSettings) -> SlurmSettings:
    """Scripts may be written where there is no Slurm. `submit` meets any fault again."""

    def chosen(key: str) -> str | None:
        own = settings.directives.get(key, getattr(settings, key))
        return str(own) if own else os.environ.get(f"SBATCH_{key.upper()}")

    with contextlib.suppress(SlurmError):
        limits = settings.cluster.limits(chosen("partition"), chosen("qos"))
        if limits.max_array_size == 0:
            raise InputError("this cluster allows no job arrays: use `rhosweep run --mpi`")
        return SlurmSettings.parse(limits._asdict() | settings.model_dump(exclude_none=True))
    return settings
