"""Waiting for a sweep's jobs, and cancelling them."""

import time
from pathlib import Path

from rhosweep.jobs.progress import ProgressMeter
from rhosweep.jobs.slurm.client import SlurmError
from rhosweep.jobs.slurm.queue import Queue, settled_queue
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.store import finished_ids

_MOST_PAUSE_SECONDS = 20
_MOST_SILENCE_SECONDS = 1800


def follow(folder: Path, plan: Plan, progress: bool) -> None:
    """Return once nothing is at work on the folder. A controller may be away for a while."""
    lengths = {i: block.stream.instances for block in plan.blocks() for i in block.run_ids()}
    for run_id in finished_ids(folder)[0]:
        lengths.pop(run_id, None)
    runs, instances = len(lengths), sum(lengths.values())
    started = last_answer = time.monotonic()
    said: set[str] = set()
    with ProgressMeter(runs, instances, progress, "waiting for Slurm") as meter:
        while (queue := Queue(folder)).busy or queue.error:
            now = time.monotonic()
            last_answer = last_answer if queue.error else now
            if now - last_answer > _MOST_SILENCE_SECONDS:
                raise SlurmError(f"gave up waiting, but the jobs go on: {queue.error}")
            for warning in set(queue.warnings()) - said:
                meter.say(warning)
                said.add(warning)
            done = lengths.keys() & finished_ids(folder, quick=True)[0]
            if not (done or any(one.job.state == "RUNNING" for one in queue.live)):
                meter.restart_clock()
            if runs:
                meter.update(len(done), sum(lengths[run_id] for run_id in done))
            # Ever less often, to spare the controller and the file system.
            time.sleep(min(_MOST_PAUSE_SECONDS, 1 + (now - started) / 50))
    queue.remember_endings()


def cancel_jobs(folder: Path) -> int:
    queue = Queue(folder)
    queue.require_answer()
    if queue.live:
        for cluster in {one.submission.cluster for one in queue.live}:
            cluster.cancel(queue.live_ids(cluster))
        queue.remember_endings(live_as="CANCELLED")
        settled_queue(folder)
    return len(queue.live)
