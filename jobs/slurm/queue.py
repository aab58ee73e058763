"""A sweep's jobs, as Slurm sees them now."""

import contextlib
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rhosweep.jobs.slurm import client
from rhosweep.jobs.slurm.client import QueuedJob, SlurmError
from rhosweep.jobs.slurm.submission import MPI, Submission, read_submissions, token_and_role
from rhosweep.sweep.publish import publish_json

_ENDINGS = "endings.json"
_SETTLING_SECONDS = 60


class SweepJob(NamedTuple):
    submission: Submission
    role: str
    job: QueuedJob

    @property
    def task(self) -> int | str | None:
        """Its number, or `MPI`. None for the reducer."""
        if not self.role.isdigit():
            return MPI if self.role == MPI else None
        number = int(self.role) + (self.job.element or 0)
        return number if number < len(self.submission.terms.tasks) else None


class Queue:
    """One look at `squeue`. Take it before reading results, or a task just ended looks lost."""

    def __init__(self, folder: Path) -> None:
        self.submissions = read_submissions(folder)
        self.jobs: list[SweepJob] = []
        self.error: SlurmError | None = None
        """Why Slurm could not be asked."""
        ours = {one.terms.token: one for one in self.submissions if not one.is_copy}
        try:
            for uid in {one.path.stat().st_uid for one in ours.values()}:
                for job in client.user_jobs(uid):
                    token, role = token_and_role(job.name) or ("", "")
                    if token in ours:
                        self.jobs.append(SweepJob(ours[token], role, job))
        except SlurmError as error:
            self.error = error

    def require_answer(self) -> None:
        if self.error:
            raise SlurmError(f"cannot tell which jobs are queued: {self.error}")

    @property
    def live(self) -> list[SweepJob]:
        return [one for one in self.jobs if one.job.state not in client.ENDED]

    def live_runs(self) -> Iterator[tuple[SweepJob, list[str]]]:
        for one in self.live:
            if one.task is not None:
                yield one, one.submission.run_ids(one.task)

    def endings(self, submission: Submission) -> dict[str, str]:
        """The last state of each ended job, by its label: those remembered, and those shown."""
        endings: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError):
            endings = json.loads((submission.path / _ENDINGS).read_bytes())
        shown = (one.job for one in self.jobs if one.submission is submission)
        return endings | {job.label: job.state for job in shown if job.state in client.ENDED}

    def remember_endings(self, live_as: str | None = None) -> None:
        """Without accounting, Slurm forgets how a job ended after five minutes."""
        live: dict[Path, dict[str, str]] = defaultdict(dict)
        for one in self.live if live_as else ():
            live[one.submission.path][one.job.label] = str(live_as)
        for path, submission in {one.submission.path: one.submission for one in self.jobs}.items():
            with contextlib.suppress(OSError):
                publish_json(path / _ENDINGS, self.endings(submission) | live[path])


def settled_queue(folder: Path) -> Queue:
    """Once no job is completing, since such a one may be about to end or to be requeued.

    One that stays so, on a node that is lost, counts as ended.
    """
    deadline = time.monotonic() + _SETTLING_SECONDS
    while True:
        queue = Queue(folder)
        others = [one for one in queue.jobs if one.job.state != "COMPLETING"]
        if len(others) == len(queue.jobs) or time.monotonic() > deadline:
            queue.jobs = others
            return queue
        time.sleep(1)
