"""The commands for Slurm and MPI as functions, which import what they need as those of `api` do."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rhosweep.api import Outcome, Sweep, out_folder, outcome_of
from rhosweep.paths import PathLike, user_path


class Submitted(NamedTuple):
    """What `submit` did."""

    jobs: list[str]
    """Slurm's ids of the new arrays and of the reducer."""
    runs: int
    tasks: int
    outcome: Outcome | None
    """None while jobs are still to run."""


def submit(
    sweep: Sweep,
    out: PathLike | None = None,
    *,
    slurm: Mapping[str, Any] | None = None,
    wait: bool = False,
    retime: bool = False,
    pilot: bool = True,
    progress: bool = True,
    **overrides: Any,
) -> Submitted:
    """Queue the runs that are neither done nor queued as job arrays, and `report` after them.

    `slurm` has keys of the sweep file's `[slurm]` table, and wins over it.
    """
    from rhosweep.jobs.slurm.follow import follow
    from rhosweep.jobs.slurm.order import prepare
    from rhosweep.jobs.slurm.settings import slurm_settings
    from rhosweep.jobs.slurm.submit import queue_order

    folder, settings = out_folder(sweep, out), slurm_settings(sweep, slurm)
    settings.cluster.require()
    order = prepare(sweep, folder, settings, overrides, retime, pilot, progress)
    jobs, tasks = queue_order(order)
    if wait:
        follow(folder, order.plan, progress)
    over = wait or not (jobs or order.queue.live or order.backlog.queued)
    outcome = outcome_of(folder, order.plan) if over else None
    return Submitted(jobs, order.backlog.runs, tasks, outcome)


def sbatch(
    sweep: Sweep,
    out: PathLike | None = None,
    *,
    slurm: Mapping[str, Any] | None = None,
    retime: bool = False,
    pilot: bool = True,
    progress: bool = True,
    **overrides: Any,
) -> list[Path]:
    """Write scripts for what `submit` would queue. Return their paths, `submit.sh` first."""
    from rhosweep.jobs.slurm.order import prepare
    from rhosweep.jobs.slurm.scripts import write_scripts
    from rhosweep.jobs.slurm.settings import slurm_settings

    folder, settings = out_folder(sweep, out), slurm_settings(sweep, slurm)
    return write_scripts(prepare(sweep, folder, settings, overrides, retime, pilot, progress))


def cancel(folder: PathLike) -> int:
    """Cancel the Slurm jobs of a sweep's folder. Return how many, counting array elements."""
    from rhosweep.jobs.slurm.follow import cancel_jobs
    from rhosweep.sweep.manifest import read_plan

    read_plan(user_path(folder))
    return cancel_jobs(user_path(folder))


def run_mpi(
    sweep: Sweep,
    out: PathLike | None = None,
    *,
    threads: int = 1,
    retime: bool = False,
    progress: bool = True,
    **overrides: Any,
) -> Outcome | None:
    """`run`, with a worker on each MPI rank. All ranks call it, and all but rank 0 get None."""
    from rhosweep.jobs.backlog import take_backlog
    from rhosweep.jobs.mpi import leading
    from rhosweep.jobs.pool import checked_count
    from rhosweep.jobs.signals import StopSignals
    from rhosweep.jobs.supervisor import Conditions

    with StopSignals() as signals, leading(signals) as leader:
        if leader is None:
            return None
        from rhosweep.sweep.manifest import write_manifest
        from rhosweep.sweep.planner import make_plan

        folder, conditions = out_folder(sweep, out), Conditions(checked_count("threads", threads))
        planned = make_plan(sweep, folder, **overrides)
        write_manifest(folder, planned)
        backlog = take_backlog(folder, planned, retime)
        leader.work_off(folder, planned, backlog, conditions, progress)
        if signals.received:
            raise KeyboardInterrupt
        return outcome_of(folder, planned)
