"""Waiting for a sweep's jobs, and cancelling them."""

import time
from pathlib import Path

from rhosweep.jobs.progress import ProgressMeter
from rhosweep.jobs.slurm import client
from rhosweep.jobs.slurm.queue import Queue, settled_queue
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.store import finished_ids

_MOST_PAUSE_SECONDS = 20
_MOST_SILENCE_SECONDS = 1800


def follow(folder: Path, plan: Plan, progress: bool) -> None:
    """Return once Slurm has no job of the folder. A controller may be away for a while."""
    lengths = {i: block.stream.instances for block in plan.blocks() for i in block.run_ids()}
    for run_id in finished_ids(folder)[0]:
        lengths.pop(run_id, None)
    runs, instances = len(lengths), sum(lengths.values())
    started = last_answer = time.monotonic()
    with ProgressMeter(runs, instances, progress, "waiting for Slurm") as meter:
        while (queue := Queue(folder)).live or queue.error:
            now = time.monotonic()
            last_answer = last_answer if queue.error else now
            if now - last_answer > _MOST_SILENCE_SECONDS:
                raise client.SlurmError(f"gave up waiting, but the jobs go on: {queue.error}")
            done = lengths.keys() & finished_ids(folder)[0]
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
        # Latest first, or the end of one would start the job that waits for it.
        client.call("scancel", *sorted({one.job.job_id for one in queue.live}, key=int)[::-1])
        queue.remember_endings(live_as="CANCELLED")
        settled_queue(folder)
    return len(queue.live)
