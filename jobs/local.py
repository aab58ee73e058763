"""The back end for this machine: what a plan lacks, run on a pool of processes."""

from collections import deque
from functools import partial
from pathlib import Path

from rhosweep.analysis.wording import counted
from rhosweep.jobs.activity import Heartbeat
from rhosweep.jobs.backlog import take_backlog
from rhosweep.jobs.pool import Job, Pool
from rhosweep.jobs.progress import ProgressMeter
from rhosweep.jobs.supervisor import Conditions, Supervisor, Task
from rhosweep.jobs.tasks import local_tasks
from rhosweep.jobs.worker import compile_learner, compile_streams
from rhosweep.sweep.plan import Plan


def run_locally(
    folder: Path, plan: Plan, workers: int, progress: bool, *, threads: int, retime: bool
) -> None:
    """Try once each run of `plan` that `folder` has no result of."""
    backlog = take_backlog(folder, plan, retime)
    meter = ProgressMeter(backlog.runs, backlog.instances, progress)
    tasks = local_tasks(backlog.blocks, workers)
    workers = min(workers, len(tasks))
    meter.say(backlog.summary(f"on {counted(workers, 'worker')}"))
    if not tasks:
        return
    pool = Pool(workers, plan.module_folder, threads=threads)
    with Heartbeat(folder, plan.id) as heartbeat, meter, pool:
        for _ in pool.run(_compilations(plan)):
            heartbeat.beat(())
        meter.restart_clock()
        supervisor = Supervisor(pool)
        for _ in supervisor.work(deque(Task(folder, one, Conditions(threads)) for one in tasks)):
            meter.update(supervisor.runs, supervisor.instances)
            heartbeat.beat(supervisor.running())


def _compilations(plan: Plan) -> deque[Job]:
    """Jobs that compile each kernel in one process, before all workers want it at once."""
    variants = (learner.variants[0] for learner in plan.learners)
    by_kind = {variant.parameters["kind"]: variant for variant in variants}
    jobs: deque[Job] = deque(partial(compile_learner, variant) for variant in by_kind.values())
    jobs.append(partial(compile_streams, plan.streams))
    return jobs
