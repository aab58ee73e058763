"""The back end for this machine: what a plan lacks, run on a pool of processes."""

from collections import deque
from collections.abc import Generator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rhosweep.analysis.wording import counted
from rhosweep.jobs.activity import Heartbeat
from rhosweep.jobs.pool import Died, Finished, Job, Pool
from rhosweep.jobs.progress import ProgressMeter
from rhosweep.jobs.tasks import block_size, local_tasks
from rhosweep.jobs.worker import Saved, Working, compile_learner, compile_streams, run_task
from rhosweep.sweep.attempt import Attempt
from rhosweep.sweep.plan import Block, Plan
from rhosweep.sweep.publish import remove_abandoned
from rhosweep.sweep.store import finished_ids


def run_locally(folder: Path, plan: Plan, workers: int, progress: bool) -> None:
    """Try once each run of `plan` that `folder` has no result of."""
    remove_abandoned(folder)
    stored = finished_ids(folder)[0]
    blocks = plan.blocks_without(stored)
    runs = sum(len(block.variants) for block in blocks)
    meter = ProgressMeter(runs, sum(map(block_size, blocks)), progress)
    if (others := len(stored) - (plan.run_count - runs)) > 0:
        meter.say(f"Kept, but not part of this sweep: {counted(others, 'run')} of other settings.")
    if not blocks:
        meter.say("Every run is done already.")
        return
    tasks = [_Task(folder, task) for task in local_tasks(blocks, workers)]
    workers = min(workers, len(tasks))
    earlier = f"; {plan.run_count - runs:,} done already" if runs < plan.run_count else ""
    meter.say(f"{counted(runs, 'run')} to do on {counted(workers, 'worker')}{earlier}.")
    with Heartbeat(folder, plan.id) as heartbeat, meter, Pool(workers, plan.module_folder) as pool:
        for _ in pool.run(_compilations(plan)):
            heartbeat.beat(())
        meter.restart_clock()
        _supervise(folder, tasks, pool, meter, heartbeat)


@dataclass(eq=False)
class _Task:
    """A job for the pool, and what the parent has heard of it."""

    folder: Path
    blocks: list[Block]
    saved: set[str] = field(default_factory=set)
    current: Working | None = None
    positions: dict[str, int] = field(default_factory=dict)
    """Instances seen by each run that has started and is not saved."""

    def __call__(self) -> Generator[Working | Saved, None, None]:
        return run_task(self.folder, self.blocks)

    def blamed(self) -> set[str]:
        return set(self.current.run_ids if self.current else self.blocks[0].run_ids()) - self.saved

    def rest(self) -> "_Task":
        left = [block.without(self.saved) for block in self.blocks]
        return _Task(self.folder, [block for block in left if block.variants])


def _supervise(
    folder: Path, tasks: list[_Task], pool: Pool, meter: ProgressMeter, heartbeat: Heartbeat
) -> None:
    queue: deque[Job] = deque(tasks)
    deaths = Attempt(folder)
    lengths: dict[_Task, dict[str, int]] = {}  # Of the tasks under way, by run id.
    runs = instances = 0
    for task, message in pool.run(queue):
        if isinstance(task, _Task):
            if task not in lengths:
                lengths[task] = {i: b.stream.instances for b in task.blocks for i in b.run_ids()}
            settled: list[str] = []
            match message:
                case Working(run_ids, position):
                    task.current = message
                    if run_ids[0] not in task.saved:
                        instances += position - task.positions.get(run_ids[0], 0)
                        task.positions[run_ids[0]] = position
                case Saved(run_ids):
                    settled = run_ids
                case Died(cause):
                    for run_id in task.blamed():
                        deaths.add_failure(run_id, cause)
                    settled = deaths.publish()
                case Finished(OSError() as error):
                    raise OSError(f"cannot save results in {folder}: {error.strerror}")
            task.saved.update(settled)
            runs += len(settled)
            instances += sum(lengths[task][i] - task.positions.pop(i, 0) for i in settled)
            if isinstance(message, Died | Finished):
                del lengths[task]
                instances -= sum(task.positions.values())
                if (rest := task.rest()).blocks:
                    queue.appendleft(rest)
                task.saved.clear()
        meter.update(runs, instances)
        heartbeat.beat(one.current.run_ids[0] for one in lengths if one.current)


def _compilations(plan: Plan) -> deque[Job]:
    """Jobs that compile each kernel in one process, before all workers want it at once."""
    variants = (learner.variants[0] for learner in plan.learners)
    by_kind = {variant.parameters["kind"]: variant for variant in variants}
    jobs: deque[Job] = deque(partial(compile_learner, variant) for variant in by_kind.values())
    jobs.append(partial(compile_streams, plan.streams))
    return jobs
