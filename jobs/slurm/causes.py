"""Why a task is gone with runs undone, from its own record, Slurm's state and its log."""

import re
from collections.abc import Iterator, Set
from pathlib import Path

from rhosweep.jobs.pool import KILLED
from rhosweep.jobs.slurm.queue import Queue
from rhosweep.jobs.slurm.submission import Submission, TaskRecord, token_and_role

TIME_OUT = "time-out: the job reached its time limit"
MEMORY = "memory: the job used more than it asked for"

_BY_STATE = {
    "TIMEOUT": TIME_OUT,
    "DEADLINE": TIME_OUT,
    "OUT_OF_MEMORY": MEMORY,
    "NODE_FAIL": "node lost",
    "BOOT_FAIL": "node lost",
    "PREEMPTED": "pre-empted",
    "CANCELLED": "cancelled",
}
_STATE_IN_LOG = {
    r"oom[-_]kill|Out Of Memory|[Ee]xceeded (job |step )?memory limit": "OUT_OF_MEMORY",
    r"DUE TO TIME LIMIT": "TIMEOUT",
    r"DUE TO NODE FAILURE": "NODE_FAIL",
    r"DUE TO PREEMPTION": "PREEMPTED",
    r"JOB \S+ (ON \S+ )?CANCELLED AT \S+ (\*\*\*|DUE to SIGNAL)": "CANCELLED",
}
_LOG_BYTES = 2**14


def cause_of(state: str | None, record: TaskRecord | None, log: str | None) -> str:
    """`log` is the text since the job's latest start, or None if it has no log."""
    logged = next((s for sign, s in _STATE_IN_LOG.items() if re.search(sign, log or "")), None)
    if record and record.cause:
        return record.cause
    if logged == "OUT_OF_MEMORY":  # Older releases call such a job cancelled.
        return MEMORY
    if known := _BY_STATE.get(state or "") or _BY_STATE.get(logged or ""):
        return known
    said = [line for line in (log or "").splitlines() if line.strip()]
    said = [line for line in said if not line.startswith(("srun:", "submitit"))]
    if ours := [line for line in said if line.startswith("rhosweep: ")]:
        return ours[-1].removeprefix("rhosweep: ")
    if record:
        return KILLED
    if log is None:
        return "never started: cancelled while pending, or the folder was moved or is not shared"
    return f"the job ended before its task began: {said[-1][:300]}" if said else KILLED


def log_text(log: Path, start: int = 0) -> str | None:
    try:
        with log.open("rb") as file:
            file.seek(max(start, log.stat().st_size - _LOG_BYTES))
            return file.read(_LOG_BYTES).decode(errors="replace")
    except OSError:
        return None


def lost_tasks(
    queue: Queue, submission: Submission, run_ids: Set[str]
) -> Iterator[tuple[list[str], str, Path | None]]:
    """Of each task that was queued and is gone without finishing: its `run_ids`, cause and log."""
    labels = submission.noted_tasks()
    for one in queue.jobs:
        if one.submission is submission and one.task is not None:
            labels.setdefault(one.task, one.job.label)
    endings = queue.endings(submission)
    # Out of Slurm's sight, a task without an ending may well be running.
    in_sight = not (queue.error or submission.is_copy)
    unknown = {label.partition("_")[0] for label in labels.values() if label not in endings}
    if in_sight and unknown:
        for job in submission.cluster.accounted_jobs(unknown):
            if token_and_role(job.name)[0] == submission.terms.token:
                endings.setdefault(job.label, job.state)

    for task in labels.keys() | submission.started_tasks():
        if not (undone := [run_id for run_id in submission.run_ids(task) if run_id in run_ids]):
            continue
        record = submission.read_record(task)
        label = record.job if record else labels.get(task)
        if not label or (record and record.finished):
            continue
        if in_sight or label in endings or (record and record.cause):
            log = submission.folder / record.log if record and record.log else None
            log = log or submission.path / f"{label}.log"
            text = log_text(log, record.log_start if record else 0)
            yield undone, cause_of(endings.get(label), record, text), None if text is None else log
